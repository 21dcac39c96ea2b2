import socket
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.github import api
from repobrain.github.site import Site, configured_site, site_of
from repobrain.ingest import github
from repobrain.ingest.github import crawl
from repobrain.model.history import Account
from repobrain.model.project import Remote
from tests.support.github_server import TOKEN, GitHub, drop, failure, reply, review, user
from tests.support.lengths import run_length

LIMITED = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}


def used_up(status, body):
    return reply(status, body, x_ratelimit_remaining=0, x_ratelimit_reset=int(time.time()) + 1800)


def fill(hub, count):
    for number in range(1, count + 1):
        hub.add_pull(number)


def test_reads_text_people_and_issues(hub, reader):
    hub.add_issue(1, title="Crash", body="It\r\nbreaks", state="CLOSED", author=None)
    hub.add_issue(2, author=user("cy", "Cy Young"))
    hub.add_issue(3, state="CLOSED")
    foreign = hub.issues[3] | {"repository": {"nameWithOwner": "other/project"}}
    reviews = [
        review(user("bo"), "APPROVED", 1),
        review(user("bo"), "COMMENTED", 2),
        review(user("ada"), "COMMENTED"),
        review(user("di"), "PENDING"),
        review(user("lint", kind="Bot")),
        review(None),
        None,
    ]
    hub.add_pull(4, body="<!-- Describe it -->Why", closes=[1, foreign], reviews=reviews)
    hub.add_pull(5, state="OPEN")
    story = reader.sync()
    [pull] = story.pulls.values()
    assert (pull.body, pull.closes, pull.author) == ("Why", (1,), Account("ada"))
    assert [(r.reviewer.login, r.reviewer.bot, r.state) for r in pull.reviews] == [
        ("bo", False, "APPROVED"),
        ("lint[bot]", True, "APPROVED"),
    ]
    assert [(i.body, i.state, i.author) for i in story.issues.values()] == [
        ("It\nbreaks", "closed", None),
        ("", "open", Account("cy", "Cy Young")),
    ]
    assert reader.told == ""
    assert TOKEN.encode() not in reader.cache.read_bytes()


def test_pages_inner_lists_of_many_pulls_together(hub, reader):
    files = [f"file{n}.py" for n in range(170)]
    for number in range(1, 6):
        hub.add_pull(number, files=files, reviews=[review(user(f"u{n}")) for n in range(60)])
    pulls = reader.sync().pulls.values()
    assert {(pull.files, len(pull.reviews)) for pull in pulls} == {(tuple(files), 60)}
    assert len(hub.requests) == 4


def test_a_later_run_fetches_only_what_changed(hub, reader):
    fill(hub, 120)
    for number in (201, 202, 203):
        hub.add_issue(number)
    reader.sync()
    before = github.revision(reader.cache)
    reader.sync()
    assert (len(hub.requests), github.revision(reader.cache)) == (2, before)
    hub.change(3, title="Edited")
    hub.change(201, state="CLOSED")
    del hub.issues[202]
    story = reader.sync()
    assert story.pulls[3].title == "Edited"
    assert [issue.state for issue in story.issues.values()] == ["closed", "closed", "open"]
    assert len(hub.requests) == 3
    assert github.revision(reader.cache) != before


@pytest.mark.parametrize(
    "fault", [used_up(200, LIMITED), used_up(403, {}), reply(403, {}, retry_after=600)]
)
def test_a_long_limit_keeps_the_newest_and_resumes(hub, reader, fault):
    fill(hub, 120)
    hub.faults += [None, fault]
    assert sorted(reader.sync().pulls) == list(range(71, 121))
    assert "rate limit" in reader.told
    assert "again to resume" in reader.told
    hub.add_pull(121)
    assert len(reader.sync().pulls) == 121
    assert len(hub.requests) == 4


@pytest.mark.parametrize(
    "fault",
    [
        drop,
        reply(502),
        reply(503, b"<html>"),
        reply(200, b"{cut off"),
        reply(429, {}, retry_after=0),
        reply(200, LIMITED, x_ratelimit_remaining=0, x_ratelimit_reset=0),
        reply(200, {"data": None, "errors": [{"type": "RESOURCE_LIMITS_EXCEEDED"}]}),
    ],
)
def test_a_passing_fault_is_retried_visibly(hub, reader, fault):
    fill(hub, 3)
    hub.faults += [fault]
    assert len(reader.sync().pulls) == 3
    assert "Trying again" in reader.told


@pytest.mark.parametrize(
    "fault",
    [
        drop,
        reply(502),
        reply(500, {"message": f"Bearer {TOKEN}"}),
        reply(200, []),
        reply(200, {"data": {"repository": {"page": 3}}}),
    ],
)
def test_a_lasting_fault_ends_in_a_notice(hub, reader, fault):
    hub.faults += [fault] * 20
    assert reader.sync().pulls == {}
    assert "again to resume" in reader.told
    assert TOKEN not in reader.told
    assert len(hub.requests) < 10


def test_heavy_pages_are_halved(hub, reader):
    fill(hub, 40)
    hub.heaviest_page = 12
    assert len(reader.sync().pulls) == 40


def test_partial_data_is_kept_and_completed_later(hub, reader):
    hub.add_pull(1, files=failure("SERVICE_UNAVAILABLE", "Diff unavailable"))
    hub.add_pull(2, files=None, reviews=None, closes=None, author=None)
    assert [pull.files for pull in reader.sync().pulls.values()] == [(), ()]
    assert "Diff unavailable" in reader.told
    hub.pulls[1]["files"] = ["a.py"]
    assert reader.sync().pulls[1].files == ("a.py",)


SAML = "Resource protected by organization SAML enforcement. You must grant your token access."


@pytest.mark.parametrize(
    "refusal",
    [
        reply(403, {"message": SAML}),
        reply(200, {"data": {"repository": None}, "errors": [{"message": SAML}]}),
        reply(
            200,
            {
                "data": {"repository": {"nameWithOwner": "acme/widgets", "page": None}},
                "errors": [{"type": "FORBIDDEN", "message": SAML, "path": ["repository", "page"]}],
            },
        ),
    ],
)
def test_a_token_that_saml_refuses_is_explained_and_left_out(hub, reader, refusal):
    hub.add_pull(1, files=["a.py"])
    hub.faults.append(refusal)
    assert list(reader.sync().pulls) == [1]
    assert "Configure SSO" in reader.told and "authorization" not in hub.requests[-1].headers
    assert reader.sync().pulls[1].files == ("a.py",)


def test_a_list_that_saml_hid_is_read_once_the_token_is_authorised(hub, reader):
    hub.add_issue(9)
    hub.add_pull(1, files=["a.py"], closes=failure("FORBIDDEN", SAML))
    assert reader.sync().pulls[1].files == ("a.py",) and "Configure SSO" in reader.told
    hub.pulls[1]["closes"] = [9]
    assert reader.sync().pulls[1].closes == (9,)


def test_a_missing_permission_is_not_asked_for_again(hub, reader):
    hub.add_pull(1, body="Fixes #9", closes=failure("FORBIDDEN", "Not accessible"))
    assert reader.sync().pulls[1].closes == (9,)
    assert len(hub.requests) == 2


@settings(max_examples=run_length(15))
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 16)), max_size=4))
def test_interrupted_runs_add_up_to_a_whole_one(reader, tmp_path_factory, monkeypatch, rounds):
    monkeypatch.setattr(crawl, "_PAGE_SIZES", {"pull": 3, "issue": 3})
    hub, reader.cache = reader.hub, tmp_path_factory.mktemp("cache") / "resumed"
    hub.pulls.clear()
    fill(hub, 12)
    for requests, number in rounds:
        hub.faults[:] = [None] * requests + [used_up(200, LIMITED)]
        reader.sync()
        hub.add_pull(number, title="Changed", files=[str(n) for n in range(60)])
    hub.faults.clear()
    resumed = reader.sync()
    reader.cache = reader.cache.with_name("whole")
    assert resumed == reader.sync()


def test_without_a_token_the_newest_are_read_and_login_is_named_once(hub, reader, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")
    fill(hub, 320)
    hub.add_issue(400, title="Crash", state="CLOSED")
    hub.add_pull(401, body="Closes acme/widgets#400. `fixes #1`, fixes other/x#2", author=None)
    story = reader.sync()
    assert (len(story.pulls), story.pulls[401].closes) == (300, (400,))
    assert (story.issues[400].title, story.pulls[401].author) == ("Crash", None)
    assert reader.told.count("auth login") == 1
    assert not any("authorization" in request.headers for request in hub.requests)
    reader.sync()
    assert (reader.told, len(hub.requests)) == ("", 3)
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    assert len(reader.sync().pulls) == 321


def test_the_anonymous_limit_is_never_waited_for(hub, reader, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")
    hub.faults += [reply(403, {}, retry_after=1)]
    reader.sync()
    assert len(hub.requests) == 1


@pytest.mark.parametrize("token", ["expired-token", "two\nlines é"])
def test_a_bad_token_is_named_and_done_without(hub, reader, monkeypatch, token):
    monkeypatch.setenv("GH_TOKEN", token)
    fill(hub, 2)
    assert len(reader.sync().pulls) == 2
    assert "refused the token from GH_TOKEN" in reader.told
    assert token not in reader.told


def test_a_hidden_repository_is_explained(hub, reader):
    hub.repository = "acme/other"
    reader.sync()
    assert "no repository acme/widgets to the token from GH_TOKEN" in reader.told


def test_no_network_is_not_retried(hub, reader, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("GITHUB_GRAPHQL_URL", f"http://127.0.0.1:{unheard.getsockname()[1]}")
        reader.sync()
    assert "cannot be reached" in reader.told
    assert "Trying again" not in reader.told


def test_a_redirect_to_another_host_carries_no_token(hub, reader):
    with GitHub() as other:
        hub.faults += [reply(307, location=f"{other.url}/api/graphql")]
        reader.sync()
    assert ["authorization" in request.headers for request in other.requests] == [False]


def test_a_damaged_cache_is_fetched_again(hub, reader):
    fill(hub, 2)
    reader.cache.write_bytes(b"not a database" * 100)
    assert github.revision(reader.cache) == ""
    assert len(reader.sync().pulls) == 2


@pytest.mark.parametrize(
    ("server", "host", "graphql"),
    [
        ("", "github.com", "https://api.github.com/graphql"),
        ("", "gitlab.example", None),
        ("https://git.example:8443", "git.example", "https://git.example:8443/api/graphql"),
        ("https://git.example", "github.com", "https://api.github.com/graphql"),
        ("https://acme.ghe.com", "acme.ghe.com", "https://api.acme.ghe.com/graphql"),
        ("file:///mirrors", "", None),
    ],
)
def test_the_api_follows_from_the_remote(monkeypatch, server, host, graphql):
    monkeypatch.setenv("GITHUB_SERVER_URL", server)
    assert (site_of(Remote(host, "a/b")) or Site("", None)).graphql == graphql


def test_a_comment_is_not_posted_twice_after_a_lost_reply(hub):
    hub.add_pull(1, state="OPEN")
    with api.Api.signed_in(configured_site()) as client:
        assert client.pull(hub.repository, 1)["state"] == "open"
        hub.faults += [lambda request: hub.answer(request) and None]
        with pytest.raises(api.GitHubError):
            client.add_comment(hub.repository, 1, "One")
        client.edit_comment(hub.repository, 1, "Two")
        assert [comment["body"] for comment in client.comments(hub.repository, 1)] == ["Two"]
