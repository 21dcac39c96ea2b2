import pytest

from repobrain.ingest.history.messages import references
from tests.support.shop import ADA, BOB, BOT


def function(name, step=1):
    return (
        f"def {name}(items):\n    kept = [i for i in items if i > {step}]\n    return "
        f"sorted(kept)\n"
    )


OTHER = "def other(text):\n    return text.strip().lower().split()\n"


@pytest.fixture
def changes(query, repo):
    def of(target):
        commits = query("history", repo, target=target, limit=0)["commits"]
        return [(commit["subject"], commit["change"]) for commit in commits]

    return of


def test_a_commit_counts_only_for_the_functions_that_it_changed(repo, changes):
    repo.commit({"a.py": function("load") + OTHER}, "add")
    repo.commit({"a.py": "import os\n\n\n" + OTHER + function("load", 2)}, "edit")
    repo.commit(
        {"a.py": OTHER.replace("strip()", "strip( )  ") + "# why\n" + function("load", 2)}, "layout"
    )
    assert changes("load") == [("edit", "edited"), ("add", "added")]
    assert changes("other") == [("add", "added")]


def test_history_follows_a_function_through_moves_and_renames(repo, changes):
    repo.commit({"a.py": function("load") + OTHER}, "add")
    repo.commit({"a.py": None, "pkg/b.py": function("load") + OTHER}, "file moves")
    repo.commit({"pkg/b.py": OTHER, "pkg/c.py": function("load")}, "function moves")
    repo.commit({"pkg/c.py": function("fetch")}, "rename")
    assert changes("fetch") == [
        ("rename", "renamed"),
        ("function moves", "moved"),
        ("add", "added"),
    ]
    assert changes("pkg/b.py")[-2:] == [("file moves", "moved"), ("add", "added")]


@pytest.mark.parametrize("name", ["_load_all", "loadAll"])
def test_a_respelled_name_keeps_its_history_through_an_edit(repo, changes, name):
    repo.commit({"a.py": function("load_all")}, "add")
    repo.commit({"a.py": function(name, 2)}, "respell")
    assert changes(name) == [("respell", "edited"), ("add", "added")]


def test_a_copy_and_a_later_deletion_are_a_move(repo, changes):
    repo.commit({"a.py": function("load") + OTHER}, "add")
    repo.commit({"b.py": function("load")}, "copy")
    repo.commit({"a.py": OTHER}, "delete")
    assert changes("load")[-1] == ("add", "added")


def test_an_edit_on_a_branch_that_missed_the_move_is_kept(repo, changes):
    padding = "".join(f"VALUE_{n} = {n}\n" for n in range(20))
    repo.commit({"a.py": padding + function("load")}, "add")
    repo.git("branch", "stable")
    repo.commit({"a.py": None, "src/a.py": padding + function("load")}, "move")
    repo.git("checkout", "-q", "stable")
    repo.commit({"a.py": padding + function("load", 2)}, "fix on stable")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "stable", "-m", "Merge stable")
    assert changes("load") == [("fix on stable", "edited"), ("add", "added")]


def test_a_tie_is_not_broken_by_guessing(repo, changes):
    repo.commit({"a.py": function("one") + function("two")}, "add")
    repo.commit({"a.py": function("three")}, "merge them")
    assert changes("three") == [("merge them", "added")]


def test_an_uncommitted_move_keeps_its_history(repo, changes):
    repo.commit({"a.py": function("load")}, "add")
    repo.write({"a.py": None, "b.py": function("load")})
    assert changes("load") == changes("b.py") == [("add", "added")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ignored_revisions_are_left_out(repo, changes, encoding):
    repo.commit({"a.py": function("load")}, "add")
    sweep = repo.commit({"a.py": function("load", 2)}, "sweep")
    repo.commit({".git-blame-ignore-revs": f"{sweep.upper()}\r\n# a tool\r\n".encode(encoding)})
    assert changes("load") == [("add", "added")]


@pytest.mark.parametrize(
    ("host", "message", "page"),
    [
        (
            "gitlab.example",
            "Merge branch 'a' into 'main'\n\nCap it\n\nSee merge request shop/api!12",
            "-/merge_requests",
        ),
        ("gitlab.example", "Cap it\n\nSee merge request !12", "-/merge_requests"),
        (
            "bitbucket.example",
            "Pull request #12: Cap it\n\nMerge in SHOP/api from a to main",
            "pull-requests",
        ),
        ("bitbucket.example", "Merged in a (pull request #12)\n\nCap it", "pull-requests"),
        ("azure.example", "Merged PR 12: Cap it", "pullrequest"),
    ],
)
def test_the_merges_of_other_hosts(repo, query, host, message, page):
    repo.git("remote", "add", "origin", f"https://{host}/shop/{repo.root.parent.name}")
    repo.commit({"a.py": function("load")}, "add", ADA)
    repo.git("checkout", "-qb", "a")
    repo.commit({"a.py": function("load", 2)}, "work", BOB)
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "a", "-m", message, author=ADA)
    [pull] = query("history", repo, target="load")["prs"]
    assert (pull["number"], pull["title"], pull["author"]) == (12, "Cap it", "Bob Stone")
    assert pull["url"].endswith(f"/{page}/12")
    assert query("history", repo, target="!12")["target"]["id"] == "pr:12"
    assert query("cypher", repo, query="MATCH (i:Issue) RETURN i.id")["rows"] == []

    repo.commit({"a.py": function("load", 3)}, "Round it\n\nCloses #12")
    assert [issue["id"] for issue in query("history", repo, target="load")["issues"]] == [
        "issue:12"
    ]
    for target, node in {"!12": "pr:12", "PR #12": "pr:12", "#12": "issue:12"}.items():
        assert query("history", repo, target=target)["target"]["id"] == node


def test_a_number_that_ends_a_subject_is_an_issue_where_merges_are_gitlabs(repo, query, brain):
    def numbered():
        found = query("history", repo, target="load")
        return sorted(node["id"] for node in (*found["prs"], *found["issues"]))

    start = repo.commit({"a.py": function("load")}, "Round it (#12)\n\nCloses #12")
    assert numbered() == ["pr:12"]
    repo.commit({"a.py": function("load", 2)}, "Cap it\n\nSee merge request shop/api!12")
    assert numbered() == ["issue:12", "pr:12"]
    assert len(query("history", repo, target="!12")["commits"]) == 1
    for text, node in {"PR #12 was slow.": "pr:12", "Users hit #12 daily.": "issue:12"}.items():
        memory = brain.call("remember", repo, text=text)["memory"]
        assert [subject["id"] for subject in memory["about"]] == [node]
    repo.git("reset", "-q", "--hard", start)
    assert numbered() == ["pr:12"]


def test_ai_agents_and_ci_accounts_are_not_experts(repo, query):
    machines = (
        *("aider (gpt-4o) <aider@aider.chat>", "Amp <amp@ampcode.com>", "Warp <agent@warp.dev>"),
        *(
            "Claude Sonnet 4 <c@example.com>",
            "Shop CI <build@example.com>",
            "Jenkins <j@example.com>",
        ),
    )
    people = (
        "Claude Martin <cm@example.com>",
        "Ann Jenkins <ann@example.com>",
        "Wei Ci <w@example.com>",
    )
    trailers = "\n".join(f"Co-authored-by: {who}" for who in (*machines, *people))
    repo.commit({"a.py": function("load")}, f"add\n\n{trailers}", ADA)
    found = query("experts", repo, target="a.py", limit=0)["experts"]
    assert {e["name"] for e in found} == {who.partition(" <")[0] for who in (ADA, *people)}


def test_pull_requests_come_from_merges_and_squashes(repo, query):
    repo.commit({"a.py": function("load")}, "add", ADA)
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a.py": function("load", 2)}, "raise the bar (#4)\n\nCloses #9", BOB)
    repo.git("checkout", "-q", "main")
    message = "Merge pull request #12 from bstone/topic\n\nRaise the bar"
    repo.git("merge", "-q", "--no-ff", "topic", "-m", message, author=ADA)
    repo.commit({"a.py": function("load", 3)}, "Raise it again (#13)", ADA)
    found = query("history", repo, target="load")
    assert [(pr["number"], pr["title"], pr["author"], pr["fixes"]) for pr in found["prs"]] == [
        (13, "Raise it again", "Ada Lovelace", []),
        (12, "Raise the bar", "Bob Stone", [9]),
    ]
    assert [node["label"] for node in found["paths"][1]["nodes"]] == ["Bob Stone", "PR #12", "load"]


@pytest.mark.parametrize(
    ("message", "closed", "mentioned"),
    [
        ("Fixes #1, #2 and #3", [1, 2, 3], []),
        ("fix issue357 - odd input", [357], []),
        ("x\n\nCloses: https://github.com/acme/shop/issues/8", [8], []),
        ("x\n\nfixes other/project#8, see https://github.com/a/b/issues/9", [], []),
        ("x\n\nrefs #4. The colour is #123 and step #2 follows", [], [4]),
    ],
)
def test_issue_numbers_in_messages(message, closed, mentioned):
    subject, _, body = message.partition("\n")
    assert references(subject, body, "acme/shop") == (closed, mentioned)


def test_one_human_is_one_person(repo, query):
    for author in (
        ADA,
        "ada lovelace <ada@work.example>",
        "A. L. <ADA@example.com>",
        "Countess <old@example.com>",
        "Sam <sam@one.example>",
        "Sam <sam@two.example>",
        BOT,
    ):
        repo.commit({"notes.txt": author}, "Note", author)
    mailmap = {".mailmap": f"{ADA} <old@example.com>\n", "notes.txt": ""}
    repo.commit(mailmap, f"Pair\n\nCo-authored-by: {BOB}", ADA)
    people = query("experts", repo, target="notes.txt", limit=0)["experts"]
    assert sorted((p["name"], p["login"], p["commits"]) for p in people) == [
        ("Ada Lovelace", None, 5),
        ("Bob Stone", "bstone", 1),
        ("Sam", None, 1),
        ("Sam", None, 1),
    ]


def test_an_account_joins_its_earlier_name_its_mailbox_and_its_handle(repo, query):
    for author in (
        "Kay <9+kay1@users.noreply.github.com>",
        "Kay <9+kaydev@users.noreply.github.com>",
        "Kay <kaydev@example.com>",
        "zed <4+zed@users.noreply.github.com>",
        "zed <z@example.com>",
    ):
        repo.commit({"notes.txt": author}, "Note", author)
    people = query("experts", repo, target="notes.txt")["experts"]
    assert sorted((p["name"], p["commits"]) for p in people) == [("Kay", 3), ("zed", 2)]


def test_a_login_that_is_used_as_a_name_joins_its_account(repo, query):
    for author in (
        "Mira Holt <77+mholt9@users.noreply.github.com>",
        "mholt9 <m@example.org>",
        "Mholt9 <mira@example.net>",
        "David Lane <5+david@users.noreply.github.com>",
        "david <other@example.org>",
        "Daniel Roe <6+daniel@users.noreply.github.com>",
        "Daniel <another@example.org>",
        "countess <c@example.org>",
    ):
        repo.commit({"notes.txt": author}, "Note", author)
    repo.git("checkout", "-qb", "topic")
    repo.commit({"notes.txt": ""}, "edit", ADA)
    repo.git("checkout", "-q", "main")
    message = "Merge pull request #12 from countess/topic"
    repo.git("merge", "-q", "--no-ff", "topic", "-m", message, author=BOB)
    people = query("experts", repo, target="notes.txt", limit=0)["experts"]
    commits = {person["name"]: person["commits"] for person in people}
    alone = dict.fromkeys(("David Lane", "david", "Daniel Roe", "Daniel"), 1)
    assert commits == {"Mira Holt": 3, "Ada Lovelace": 2, **alone}


def test_a_memory_follows_a_person_who_is_joined_to_another(repo, query, brain):
    repo.commit({"a.txt": "1"}, "Note", "Mira Holt <mira@example.org>")
    repo.commit({"a.txt": "2"}, "Note", "mholt9 <m@example.net>")
    assert len(query("experts", repo, target="a.txt")["experts"]) == 2
    brain.call("remember", repo, text="Ask before a release.", about=["person:m@example.net"])
    repo.commit({"a.txt": "3"}, "Note", "Mira Holt <77+mholt9@users.noreply.github.com>")
    found = query("history", repo, target="person:m@example.net")
    assert found["target"]["id"] == "person:mira@example.org"
    assert [memory["text"] for memory in found["memories"]] == ["Ask before a release."]
    linked = query("cypher", repo, query="MATCH (:Memory)-[:ABOUT]->(p:Person) RETURN p.id AS id")
    assert linked["rows"] == [{"id": "person:mira@example.org"}]


@pytest.mark.parametrize(
    ("account", "merger", "login"),
    [("countess", BOB, "countess"), ("adalove", ADA, "adalove"), ("some-company", ADA, None)],
)
def test_a_branch_gives_a_login_unless_it_may_be_an_organisation(
    repo, query, account, merger, login
):
    repo.commit({"a.py": function("load")}, "add", ADA)
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a.py": function("load", 2)}, "edit", ADA)
    repo.git("checkout", "-q", "main")
    message = f"Merge pull request #12 from {account}/topic"
    repo.git("merge", "-q", "--no-ff", "topic", "-m", message, author=merger)
    assert query("experts", repo, target="load")["experts"][0]["login"] == login


def test_experts_favour_those_who_are_still_here_and_discount_sweeps(repo, query):
    for step in range(6):
        repo.commit({"a.py": function("load", step)}, "Work", "Old Hand <old@example.com>")
    repo.commit({"a.py": function("load", 7)}, "Work", ADA, days=900)
    many = {f"m{n}.py": OTHER for n in range(40)}
    repo.commit({"a.py": function("load", 8), **many}, "Sweep", BOB)
    people = query("experts", repo, target="load")["experts"]
    assert people[0]["name"] == "Ada Lovelace"
    assert {p["name"]: p["active"] for p in people[1:]} == {"Old Hand": False, "Bob Stone": True}
