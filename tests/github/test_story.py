from hypothesis import given
from hypothesis import strategies as st

from repobrain.ingest.github.pull_commits import tie
from repobrain.model.history import Commit, Identity, PullRequest
from tests.support.github_server import commit, stamp, user

BO = "Bo Berg <bo@example.com>"


def history(repo):
    log = repo.git("log", "--topo-order", "--format=%H|%P|%an|%ae|%at|%ct|%s")
    rows = (line.split("|") for line in log.splitlines())
    return [
        Commit(sha, tuple(parents.split()), Identity(*who), int(at), int(ct), subject, "", ())
        for sha, parents, *who, at, ct, subject in rows
    ]


def branch(repo):
    """Two commits on a branch that main has moved past, as GitHub would list them."""
    repo.commit({"base": ""})
    repo.git("switch", "-qc", "topic")
    listed = [commit(repo.commit({n: ""}, n, BO), "bo@example.com", repo.clock) for n in "ab"]
    repo.git("switch", "-q", "main")
    repo.commit({"other": ""}, "other", BO)
    repo.clock += 3600
    return {"commits": listed, "head": listed[-1]["oid"], "mergedAt": stamp(repo.clock)}


def subjects(repo, reader, number=1, named=None):
    commits = history(repo)
    tied = reader.sync(commits, named).pulls[number].commits
    return [each.subject for each in commits if each.sha in tied]


def test_a_merge(hub, reader, repo):
    fields = branch(repo)
    repo.git("merge", "-m", "merged", "topic")
    hub.add_pull(1, merge=repo.git("rev-parse", "HEAD"), **fields)
    assert subjects(repo, reader) == ["merged", "b", "a"]


def test_a_squash(hub, reader, repo):
    fields = branch(repo)
    repo.git("merge", "--squash", "topic")
    hub.add_pull(1, merge=repo.commit({}, "squashed", BO), **fields)
    assert subjects(repo, reader) == ["squashed"]


def test_a_rebase_with_or_without_a_token(hub, reader, repo, monkeypatch):
    fields = branch(repo)
    repo.git("cherry-pick", "main..topic")
    hub.add_pull(1, merge=repo.git("rev-parse", "HEAD"), **fields)
    with monkeypatch.context() as patch:
        patch.delenv("GH_TOKEN")
        assert subjects(repo, reader) == ["b", "a"]
    assert subjects(repo, reader) == ["b", "a"]


def test_a_missing_merge_commit_falls_back_to_copies_and_messages(hub, reader, repo):
    fields = branch(repo)
    repo.git("cherry-pick", "main..topic")
    hub.add_pull(1, merge="f" * 40, **fields)
    hub.add_pull(2, title="From GitHub")
    named = {2: PullRequest(2, "From a message", commits=(repo.commit({}, "named (#2)"),))}
    assert subjects(repo, reader, 1, named) == ["b", "a"]
    assert subjects(repo, reader, 2, named) == ["named (#2)"]


def test_a_backport_keeps_its_files_and_takes_no_commits(hub, reader, repo):
    fields = branch(repo)
    repo.git("cherry-pick", "main..topic")
    hub.add_pull(1, merge="f" * 40, base="stable", files=["a", "b"], **fields)
    hub.add_pull(2, merge=repo.commit())
    pull = reader.sync(history(repo)).pulls[1]
    assert (pull.commits, pull.files) == ((), ("a", "b"))


def test_a_number_in_a_subject_that_is_an_issue_is_no_pull(hub, reader):
    hub.add_issue(1)
    assert list(reader.sync([], {n: PullRequest(n, "") for n in (1, 2)}).pulls) == [2]


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99)), min_size=2, max_size=25))
def test_a_merge_brings_what_only_its_branch_reaches(choices):
    parents, reach = [()], [{"0"}]
    for index, pair in enumerate(choices, 1):
        parents.append(tuple(dict.fromkeys(str(choice % index) for choice in pair)))
        reach.append({str(index)}.union(*(reach[int(parent)] for parent in parents[-1])))
    commits = [Commit(str(n), p, Identity("", ""), 0, 0, "", "", ()) for n, p in enumerate(parents)]
    for merge in (each for each in commits if len(each.parents) == 2):
        base, head = merge.parents
        pull = {"number": 1, "merge": merge.sha, "head": head, "base": "main"}
        expected = {merge.sha} | reach[int(head)] - reach[int(base)]
        assert set(tie([pull], commits[::-1], {})[1]) == expected


def test_identities_are_joined_only_on_good_evidence(hub, reader, repo):
    def pull(author, opener, owner=None):
        sha = repo.commit(author=author)
        listed = [commit(sha, author.split("<")[1][:-1].upper(), repo.clock, owner)]
        hub.add_pull(len(hub.pulls) + 1, merge=sha, head=sha, commits=listed, author=opener)

    keeper = user("keeper", "Kim Park")
    pull("K <k@work.example>", keeper, owner=keeper)
    pull("Pat Patch <pat@example.com>", keeper)
    pull("Pat Patch <pat@example.com>", keeper)
    pull("José Díaz <j@example.com>", user("jose-diaz"))
    pull("Once Only <once@example.com>", user("adopter"))
    pull("Steady One <s@example.com>", user("x9"))
    pull("Steady One <s@example.com>", user("x9"))
    repo.commit(author="Kim Park <kim@home.example>")
    repo.commit(author="N <12+Newcomer@users.noreply.github.com>")
    logins = reader.sync(history(repo)).logins
    assert {who.name: account.login for who, account in logins.items()} == {
        "K": "keeper",
        "Kim Park": "keeper",
        "José Díaz": "jose-diaz",
        "Steady One": "x9",
        "N": "Newcomer",
    }
