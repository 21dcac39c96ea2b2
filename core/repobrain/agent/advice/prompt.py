"""The few memories and decisions that bear on a prompt. Mostly there are none."""

from __future__ import annotations

import re

from repobrain.agent.advice.relevance import Relevance, prepare
from repobrain.agent.advice.remarks import Adviser
from repobrain.agent.advice.rulebook import Rulebook
from repobrain.agent.advice.standing_out import prepare_code, standing_out
from repobrain.memory.capture import rules
from repobrain.memory.capture.forgotten import off_switch
from repobrain.memory.capture.prose import typed, without_additions
from repobrain.memory.capture.signs import may_hold_decision
from repobrain.memory.operations import memories_about, recall_unasked
from repobrain.model.ids import file_id
from repobrain.model.kinds import SYMBOL_LABELS
from repobrain.model.results.advice import Advice, Remark
from repobrain.queries.decisions.lookup import classes_around, decisions_binding
from repobrain.queries.decisions.standing import as_they_stand
from repobrain.queries.reader import Reader

# With the frame, 400 tokens at three bytes each, which ids and paths come close to.
_BYTES = 1080
_MOST = 3
_MOST_NAMED = 12
_REQUEST = (
    "If the user has just stated a decision or rule that outlasts this task, store it with "
    "RepoBrain's `remember`; if not, ignore this."
)
_PATH = re.compile(r"[\w./-]+\.[A-Za-z]\w{0,7}\b")
_NAME = re.compile(r"(?<=`)\w{4,}(?=[`(])|\b\w*(?:[a-z\d]_[a-z]|[a-z][A-Z]|[A-Z]_[A-Z])\w*")


def advise_on_prompt(adviser: Adviser, prompt: str) -> Advice:
    text = without_additions(prompt)
    remarks = adviser.fitting(_bearing_on(adviser, text), _BYTES, _MOST) if text else []
    adviser.afterwards(prepare_for_prompts)
    return adviser.advice([*remarks, *_request_to_remember(adviser, typed(prompt))])


def prepare_for_prompts(reader: Reader) -> None:
    """What no hook can wait for."""
    prepare(reader)
    prepare_code(reader)


def _bearing_on(adviser: Adviser, text: str) -> list[Remark]:
    context, reader = adviser.context, adviser.records
    code = _code_named(adviser, text)
    relevance, book = Relevance(reader, text), Rulebook(adviser)
    found = (
        memories_about(context, adviser.checkout, [*code, *classes_around(code)]) if code else []
    )
    cosines = book.cosines(text)
    if not book.is_whole or len(cosines) < len(book.rules):  # recall needs no vectors
        offered = recall_unasked(context, text, _MOST + 1)
        found += [memory for memory in offered if relevance.confirms(memory["text"])]
    session = context.origin.session
    named = [d for d in decisions_binding(reader, code) if d["why"].startswith("names")]
    return [
        *book.remarks(standing_out(adviser, book, relevance, text, cosines)),
        *adviser.on_memories(m for m in found if not session or m["session"] != session),
        *adviser.on_decisions([*as_they_stand(reader, relevance.decisions()), *named]),
    ]


def _request_to_remember(adviser: Adviser, text: str) -> list[Remark]:
    """Not for what capture stores by itself, and not where that is switched off."""
    if not may_hold_decision(text) or any(rules.extract(text)):
        return []
    if off_switch(adviser.context.home, adviser.checkout.project).exists():
        return []
    return list(filter(adviser.is_new, [adviser.remark("request", "remember", _REQUEST, text)]))


def _code_named(adviser: Adviser, text: str) -> list[str]:
    """The files that it gives by their paths, and the definitions that alone have a name in it."""
    root = adviser.checkout.root
    paths = (path.removeprefix(f"{root}/") for path in _PATH.findall(text)[:_MOST_NAMED])
    found = [file_id(path) for path in paths if len(path) < 250 and (root / path).is_file()]
    if adviser.reader and (names := list(dict.fromkeys(_NAME.findall(text)))[:_MOST_NAMED]):
        each = "UNWIND $names AS name MATCH (n:{} {{name: name}}) RETURN name, n.id AS id"
        rows = adviser.reader.read(" UNION ".join(map(each.format, SYMBOL_LABELS)), names=names)
        spelled = [row["name"] for row in rows]
        found += sorted(row["id"] for row in rows if spelled.count(row["name"]) == 1)
    return found
