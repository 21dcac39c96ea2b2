"""Short exchanges to capture from, as Claude Code writes them, and their scoring."""

import json
from collections import Counter
from pathlib import Path

EXCHANGES = Path(__file__).parents[1] / "memory" / "exchanges.txt"
REFUSED = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "To tell you how to proceed, the user said:\n"
)


def said(role, content, **more):
    return {"type": role, "sessionId": "s1", "message": {"content": content}, **more}


def result(text, details, **more):
    return said("user", [{"type": "tool_result", "content": text, **more}], toolUseResult=details)


def answer(question, labels, reply):
    asked = {"question": question, "options": [{"label": label} for label in labels]}
    return result("User has answered", {"questions": [asked], "answers": {question: reply}})


def approval(plan):
    return result("User has approved your plan.", {"plan": plan})


def refusal(reply):
    return result(REFUSED + reply, f"Error: {REFUSED}{reply}", is_error=True)


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def play_exchanges(brain, repo, folder):
    """Returns a tally, and the misses. The transcripts are written to `folder`."""
    tally, misses = Counter(), []
    for line in EXCHANGES.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        word, words, reply = (part.strip().replace("\\n", "\n") for part in line.split("|"))
        records = [said("assistant", words), said("user", reply)]
        if words.startswith("ASK "):
            question, *labels = words.removeprefix("ASK ").split(";")
            records = [answer(question, labels, reply)]
        elif words.startswith("PLAN "):
            records = [approval(words.removeprefix("PLAN "))]
        (file := folder / f"exchange-{tally.total()}.jsonl").write_text(as_lines(records))
        texts = [m["text"] for m in brain.call("capture", repo, path=str(file))["memories"]]
        is_right = not texts if word == "-" else any(word in text.lower() for text in texts)
        if word == "-":
            tally.update(passing=1, stored_wrongly=int(not is_right))
        else:
            tally.update(lasting=1, found=int(is_right))
        if not is_right:
            misses.append((reply or words, texts))
    return tally, misses
