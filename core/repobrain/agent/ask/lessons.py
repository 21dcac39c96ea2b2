"""Facts that outlast one answer. Only what the evidence bears out is kept, marked as derived."""

from __future__ import annotations

import re

from repobrain.agent.ask.evidence import Evidence
from repobrain.agent.citations import MARK, check
from repobrain.memory.operations import memories_about, store_memory
from repobrain.model.errors import RepoBrainError
from repobrain.model.ids import SymbolId
from repobrain.model.kinds import CHANGE_KINDS, CODE_KINDS
from repobrain.model.project import Checkout
from repobrain.model.results.ask import Citation
from repobrain.model.results.events import ToolResultEvent
from repobrain.model.results.memory import REMEMBER, ShownMemory

_MOST_LESSONS = 2
_LONGEST = 500
_LEANS_BACK = re.compile(
    r"\W*(?:it|its|this|that|these|those|they|their|he|she|so|but|then|also|however|instead|later|"
    r"the (?:same|former|latter|other))\b",
    re.IGNORECASE,
)
_OBJECT_PRONOUN = re.compile(r"\b(?:it|them|this|those|these)\b(?! (?:is|was|were|are)\b)")
_ARTICLE = re.compile(r"\b(?:a|an|the)\b", re.IGNORECASE)


class Lessons:
    def __init__(self, evidence: Evidence, checkout: Checkout) -> None:
        self._evidence, self._checkout = evidence, checkout
        self.saved: list[ShownMemory] = []

    def remember(self, text: str) -> str:
        """The model's `remember` tool. Returns what the model is told."""
        emit = self._evidence.context.emit
        emit({"type": "tool_call", "name": REMEMBER, "arguments": {"text": text}})
        refusal = self._save(text)
        outcome = ToolResultEvent(type="tool_result", name=REMEMBER, paths=[], queries=[])
        if refusal:
            emit(outcome | {"error": refusal})
            return f"Error: not saved. {refusal}"
        emit(outcome | {"result": {"memory": self.saved[-1]}})
        return "Saved."

    def consolidate(self, answer: str) -> None:
        """Keep the checked answer's sentences that tie some code to the change that explains it."""
        for sentence in re.split(r"(?<=[.!?])\s+(?=[A-Z`])|\n", answer) if not self.saved else ():
            sentence = sentence.strip("-* ").replace("**", "")
            cited = check(sentence, self._evidence).citations if MARK not in sentence else []
            code = [citation["id"] for citation in cited if citation["kind"] in CODE_KINDS]
            changes = {citation["id"] for citation in cited if citation["kind"] in CHANGE_KINDS}
            if not code or not changes:
                continue
            known = memories_about(self._evidence.context, self._checkout, code)
            if not any(changes <= {s["id"] for s in m["about"]} for m in known if not m["stale"]):
                self._save(sentence)

    def _save(self, text: str) -> str:
        """Store a lesson. Returns why it was refused, or ""."""
        checked = check(text, self._evidence)
        if checked.unverified:
            return f"No tool returned {', '.join(checked.unverified)}."
        # A lesson that names nothing could never go stale, and cannot be checked.
        about = [_target(c) for c in checked.citations if c["kind"] in (*CODE_KINDS, *CHANGE_KINDS)]
        if not about:
            return "A lesson must name the code or the change that it is about."
        if _needs_context(text):
            return "A lesson must be understood alone: name what each pronoun stands for."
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


def _needs_context(text: str) -> bool:
    """Whether it leans on an earlier sentence: by how it opens, or by a pronoun for nothing."""
    prose = re.sub(r'"[^"]*"', "", text)
    if _LEANS_BACK.match(prose):
        return True
    # The subject of a sentence cannot be what its object stands for.
    pronoun = _OBJECT_PRONOUN.search(prose)
    before = re.sub(r"`[^`]*`|PR #\d+|commit \w+", "X", prose[: pronoun.start()]) if pronoun else ""
    return bool(pronoun) and before.count("X") < 2 and not _ARTICLE.search(before)


def _target(citation: Citation) -> str:
    if "number" in citation:
        return citation["id"]
    return citation.get("sha") or SymbolId.parse(citation["id"]).address
