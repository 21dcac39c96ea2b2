"""Rails, outside its routes files: tests' requests, jobs, mailers, associations and callbacks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from repobrain.analysis.frameworks.findings import Finding, Reference, Runs
from repobrain.analysis.frameworks.inflection import class_name, singular
from repobrain.analysis.frameworks.roles import VERBS, Framework, Sends, sent_by
from repobrain.analysis.frameworks.sketch import Call, Sketch, Symbol, text_of, words_of

_QUEUEING = ("perform_later", "perform_now", "perform_async", "perform_in", "perform_at")
_TO_MANY = ("has_many", "has_and_belongs_to_many")
_ASSOCIATIONS = (*_TO_MANY, "has_one", "belongs_to")
_FILTER = re.compile(r"(?:prepend_|append_)?(?:before|after|around)_(?:action|filter)")
_CALLBACK = re.compile(r"(?:before|after|around)_\w+|validates?|rescue_from")
_CONTROLLER_TEST = re.compile(r"(?:controllers|functional)/(.+_controller)_(?:spec|test)\.rb$")


def _actions_tested(sketch: Sketch) -> Iterator[Finding]:
    """A controller's own tests name an action in place of a URL."""
    tested = _CONTROLLER_TEST.search(sketch.path)
    for call in sketch.calls if tested else ():
        action = call.argument(0)
        if tested and call.name.upper() in VERBS and isinstance(action, Symbol):
            target = Reference(class_name(tested[1]), (str(action),), is_inflected=True)
            yield Runs("CALLS", call.holder.id, target, call.line, "request")


def _conventions(sketch: Sketch) -> Iterator[Finding]:
    for call in sketch.calls:
        holder, chain = call.holder, call.chain()
        if len(chain) == 2 and chain[0].name == "with" and call.subject.endswith("Mailer"):
            target = Reference(call.subject, (call.name,), holder.scope)
            yield Runs("CALLS", holder.id, target, call.line, "method")
        elif holder.kind != "class" or call.receiver is not None:
            continue
        elif call.name in _ASSOCIATIONS:
            yield from _association(call)
        elif _CALLBACK.fullmatch(call.name) or _FILTER.fullmatch(call.name):
            yield from _callbacks(sketch, call)


def _association(call: Call) -> Iterator[Runs]:
    word = text_of(call.options.get("source") or call.argument(0))
    written = words_of(call.options.get("class_name") or call.options.get("source_type"))
    derived = class_name(singular(word) if call.name in _TO_MANY else word)
    if "polymorphic" not in call.options:
        name = written[0].replace("::", ".") if written else derived
        target = Reference(name, scope=call.holder.scope, is_inflected=not written)
        yield Runs("USES", call.holder.id, target, call.line, "string")


def _callbacks(sketch: Sketch, call: Call) -> Iterator[Runs]:
    """A filter also runs for each of the class's actions that it is not kept from."""
    cls, options = call.holder, call.options
    named = [*(call.arguments if call.name != "validates" else ())]
    named += [options.get(key) for key in ("if", "unless", "with")]
    members = [each for each in sketch.declarations if each.parent is cls and each.is_public]
    actions = [
        each
        for each in members
        if each.kind == "function"
        and each.name in words_of(options.get("only", each.name))
        and each.name not in words_of(options.get("except"))
    ]
    for method in (str(each) for each in named if isinstance(each, Symbol)):
        target = Reference(f".{cls.scope}", (method,))
        if not _FILTER.fullmatch(call.name) or "only" not in options:
            yield Runs("USES", cls.id, target, call.line, "hook")
        for action in actions if _FILTER.fullmatch(call.name) else ():
            yield Runs("CALLS", action.id, target, call.line, "injected")


FRAMEWORKS = [
    Framework(
        name="Rails' and Rack's tests",
        languages=("Ruby",),
        signs=rb"\b(?:get|post|put|patch|delete|head|options|visit)\w*[ (]",
        only_in_tests=True,
        requests=sent_by(str.lower, "^$") | {"visit": Sends("GET", receiver="^$")},
        request_helpers=r"(?:\w+_)?(get|post|put|patch|delete)(?:_\w+)?",
        names_route=r"(\w+)_(?:path|url)",
        read=_actions_tested,
    ),
    Framework(
        name="Active Job and Sidekiq",
        languages=("Ruby",),
        signs=rb"\.perform_",
        runs=dict.fromkeys((*_QUEUEING, "perform_bulk", "perform_inline"), ("perform",)),
    ),
    Framework(
        name="Rails",
        languages=("Ruby",),
        signs=rb"Mailer\s*\.with\b"
        rb"|\n *(?:has_|belongs_to|(?:\w+end_)?before_|after_|around_|validate|rescue_from)",
        read=_conventions,
    ),
]
