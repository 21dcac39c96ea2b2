"""Facts that outlast one answer. Only what the evidence bears out is kept, marked as derived."""

from __future__ import annotations

import re

from repobrain.agent.citations import MARK, check
from repobrain.agent.evidence import Evidence
from repobrain.memory.operations import memories_about, store_memory
from repobrain.model.errors import RepoBrainError
from repobrain.model.ports import Json
from repobrain.model.project import Checkout

_MOST_LESSONS = 2
_LONGEST = 500
_CODE = ("function", "class", "file")
_CHANGES = ("pr", "commit", "issue")


class Lessons:
    def __init__(self, evidence: Evidence, checkout: Checkout) -> None:
        self._evidence, self._checkout = evidence, checkout
        self.saved: list[Json] = []

    def remember(self, text: str) -> str:
        """The model's `remember` tool. Returns what the model is told."""
        emit = self._evidence.context.emit
        emit({"type": "tool_call", "name": "remember", "arguments": {"text": text}})
        refusal = self._save(text)
        outcome = {"error": refusal} if refusal else {"result": {"memory": self.saved[-1]}}
        emit({"type": "tool_result", "name": "remember", "paths": [], "queries": [], **outcome})
        return f"Error: not saved. {refusal}" if refusal else "Saved."

    def consolidate(self, answer: str) -> None:
        """Keep the checked answer's sentences that tie some code to the change that explains it."""
        for sentence in re.split(r"(?<=[.!?])\s+(?=[A-Z`])|\n", answer) if not self.saved else ():
            sentence = sentence.strip("-* ").replace("**", "")
            cited = check(sentence, self._evidence).citations if MARK not in sentence else []
            code = [citation["id"] for citation in cited if citation["kind"] in _CODE]
            changes = {citation["id"] for citation in cited if citation["kind"] in _CHANGES}
            if not code or not changes:
                continue
            known = memories_about(self._evidence.context, self._checkout, code)
            if not any(changes <= {s["id"] for s in m["about"]} for m in known if not m["stale"]):
                self._save(sentence)

    def _save(self, text: str) -> str:
        """Returns why not, or ""."""
        checked = check(text, self._evidence)
        if checked.unverified:
            return f"No tool returned {', '.join(checked.unverified)}."
        # A lesson that names nothing could never go stale, and cannot be checked.
        about = [_target(c) for c in checked.citations if c["kind"] in (*_CODE, *_CHANGES)]
        if not about:
            return "A lesson must name the code or the change that it is about."
        if len(self.saved) == _MOST_LESSONS or len(text) > _LONGEST:
            return f"At most {_MOST_LESSONS} lessons are kept, of {_LONGEST} characters each."
        try:
            stored = store_memory(
                self._evidence.context, text, about=about, checkout=self._checkout, derived=True
            )
        except RepoBrainError as error:
            return error.cause
        self.saved.append(stored["memory"])
        return ""


def _target(citation: Json) -> str:
    if "number" in citation:
        return f"#{citation['number']}"
    return str(citation["id"].partition(":")[2])
