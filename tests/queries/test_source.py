"""`source` reaches any line."""

from repobrain.present.budget import Budget
from repobrain.present.replies import result_text

PROSE = "".join(f"    Sentence {n}.\n" for n in range(30))
BODY = "".join(f"    step_{n} = {n}\n" for n in range(200))
LONG = f'def long(a):\n    """Does much.\n\n{PROSE}    """\n{BODY}'


def test_a_range_a_line_and_code_before_its_docstring(repo, query, brain):
    repo.commit({"a.py": LONG})
    ranged = query("source", repo, target="a.py:100-102")
    assert ranged["source"].split("\n") == LONG.split("\n")[99:102] and not ranged["truncated"]

    around = brain.call("source", repo, target="a.py:150", limit=40)
    assert around["first_line"] == 130
    for budget in (None, Budget(characters=400)):
        assert LONG.split("\n")[149] in result_text("source", around, budget)

    start = brain.call("source", repo, target="long", limit=40)
    text = result_text("source", start)
    assert "Sentence" not in text and "def long(a)" in text and "step_0 =" in text
    assert "a.py:LINE-LINE` shows any of lines 1-234" in text
