"""The few memories and decisions that bear on a prompt. Mostly there are none."""

from __future__ import annotations

import re

from repobrain.agent.advice.relevance import Relevance, prepare
from repobrain.agent.advice.remarks import Adviser
from repobrain.memory.capture.prose import without_additions
from repobrain.memory.operations import memories_about, recall_unasked
from repobrain.model.ids import file_id
from repobrain.model.kinds import SYMBOL_LABELS
from repobrain.model.results.advice import Advice
from repobrain.queries.decisions.lookup import decisions_binding
from repobrain.queries.decisions.standing import as_they_stand

# With the frame, 400 tokens at three bytes each, which ids and paths come close to.
_BYTES = 1080
_MOST = 3
_MOST_NAMED = 12
_PATH = re.compile(r"[\w./-]+\.[A-Za-z]\w{0,7}\b")
_NAME = re.compile(r"(?<=`)\w{4,}(?=[`(])|\b\w*(?:[a-z\d]_[a-z]|[a-z][A-Z]|[A-Z]_[A-Z])\w*")


def advise_on_prompt(adviser: Adviser, prompt: str) -> Advice:
    context, reader = adviser.context, adviser.records
    text = without_additions(prompt)
    code = _code_named(adviser, text)
    found = memories_about(context, adviser.checkout, code) if code else []
    relevance = Relevance(reader, text) if text else None
    offered = recall_unasked(context, text, _MOST + 1) if text else []
    found += [memory for memory in offered if not relevance or relevance.confirms(memory["text"])]
    session = context.origin.session
    remarks = adviser.on_memories(m for m in found if not session or m["session"] != session)
    if relevance:
        named = [d for d in decisions_binding(reader, code) if d["why"].startswith("names")]
        remarks += adviser.on_decisions([*as_they_stand(reader, relevance.decisions()), *named])
    adviser.afterwards(prepare)
    return adviser.advice(adviser.fitting(remarks, _BYTES, _MOST))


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
