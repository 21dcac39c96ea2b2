import io
import os
import pty
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.cli.terminal import Terminal, link
from tests.support.brain import COMMAND


def on_a_terminal(brain, repo, *arguments, **environment):
    ours, theirs = pty.openpty()
    environment = brain.env(TERM="xterm", **environment)
    with subprocess.Popen(
        [*COMMAND, *arguments], cwd=repo.root, env=environment, stdout=theirs
    ) as process:
        os.close(theirs)
        output = b""
        try:
            while chunk := os.read(ours, 4096):
                output += chunk
        except OSError:
            pass  # how Linux reports the end
    os.close(ours)
    assert process.returncode == 0
    return output.decode()


def test_colour_and_links_appear_only_on_a_terminal_that_wants_them(brain, repo, ingest):
    repo.commit({"a.py": "def f(): pass\n"}, "Add \x1b[31mred\x1b]0;title\x07 (#4)")
    repo.git("remote", "add", "origin", "https://git.example/acme/colours")
    ingest(repo)
    shown = on_a_terminal(brain, repo, "history", "f")
    assert "\x1b]8;;https://git.example/acme/colours/pull/4" in shown and "\x1b[31mred" not in shown
    assert "\x1b" not in on_a_terminal(brain, repo, "history", "f", NO_COLOR="1")
    assert "\x1b" not in brain.run("history", "f", cwd=repo).stdout


@given(st.text(), st.text())
def test_no_text_carries_a_control_character_out(text, url):
    stream = io.StringIO()
    Terminal(stream).table([[text, link(text, url)]])
    assert not re.search(r"[\x00-\x1f\x7f-\x9f]", stream.getvalue().removesuffix("\n"))


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["experts", "charge"], 0, "Bob Stone @bstone"),
        (["experts", "@bstone"], 0, "shop/billing.py"),
        (["history", "#7"], 0, "card check"),
        (["critical"], 0, "round_cents"),
        (["connect", "handle", "charge"], 0, "handle ─calls→ checkout ─calls→ charge"),
        (["search", "no", "such", "words"], 0, "Nothing matches"),
        (["cypher", "RETURN 1 AS one"], 0, "one\n1"),
        (["--version"], 0, "repobrain 0."),
        (["impact", "nothing_at_all"], 1, "Nothing in"),
        (["impact", "charge", "--repo", "acme/unknown"], 1, "No project or folder"),
        (["impact"], 2, "needs a TARGET"),
        (["history", "charge", "--limit", "-1"], 2, "--limit"),
    ],
)
def test_commands_and_their_exit_codes(brain, ingested_shop, arguments, code, words):
    done = brain.run(*arguments, cwd=ingested_shop, code=code)
    assert words in (done.stderr if code else done.stdout)


def test_shell_completion(brain, tmp_path):
    request = {
        "_REPOBRAIN_COMPLETE": "complete_bash",
        "COMP_WORDS": "repobrain im",
        "COMP_CWORD": "1",
    }
    assert brain.run(cwd=tmp_path, env=request).stdout.split() == ["impact"]
