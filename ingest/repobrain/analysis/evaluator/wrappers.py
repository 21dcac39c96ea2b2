"""The requests that a call sends, by itself or through the project's own wrappers.

A call is (TAG, CALLEE, ARGUMENTS, DIRECT). Each argument is a position, a key and a text. DIRECT is
(CLIENT, NAME, METHOD, URL, IS SURE) if the callee may itself be a client's, and else ().
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import NamedTuple

from repobrain.analysis.evaluator import ir
from repobrain.analysis.evaluator.calls import CallEvaluator
from repobrain.analysis.evaluator.ir import Expression, Text
from repobrain.model.routes import UNKNOWN, Template

URL_NAMES = re.compile(r"(?i)(?:url|uri|path|endpoint|route|resource|href)$|^input$")
_DEEPEST = 5  # wrappers within wrappers
_MOST_TEXTS = 8
_ONLY_A_BASE = re.compile(r"(?:\w+://[^/]*)?(?:\W|api|v\d+)*")

# What a wrapper was given, by an argument's position and a key of that argument.
Given = dict[tuple[int, str], list[Template]]


class Sent(NamedTuple):
    """A call of a client, with what the wrappers around it were given filled in."""

    path: str  # of the file that calls the client
    client: Expression
    name: str  # of what is called
    method: Template
    url: Template
    is_sure: bool  # that it is a client's call
    is_relayed: bool


class Wrappers:
    def __init__(self, evaluator: CallEvaluator, plain: Callable[[Text, str], Template]) -> None:
        """`plain` writes out the constants in a text of some file."""
        self._values, self._view, self._plain = evaluator, evaluator.view, plain

    def sent(self, call: Expression, path: str) -> list[Sent]:
        """A request belongs to the innermost function that knows as much of it.

        So a wrapper that adds only a base to its parameter sends nothing in its own name, and
        neither does a caller that adds nothing to the URL.
        """
        found = self._sent(call, path, None, 0)
        inner = self._inner_calls(call[1], path) if found else ()
        known = {_spelling(each) for home, e in inner for each in self._sent(e, home, None, 1)}
        if _takes_its_url(call):
            found = [each for each in found if not _is_only_a_base(each.url)]
        return [each for each in found if _spelling(each) not in known or _is_only_a_base(each.url)]

    def _sent(self, call: Expression, path: str, given: Given | None, depth: int) -> list[Sent]:
        """`given` is None in the function that the search starts from."""
        _, callee, arguments, direct = call
        found: list[Sent] = []
        for home, inner in self._inner_calls(callee, path) if depth < _DEEPEST else ():
            found += self._sent(inner, home, self.passed(arguments, path, given), depth + 1)
        if found or not direct:
            return found[: _MOST_TEXTS * 2]
        client, name, method, url, is_sure = direct
        choices = product(self.texts(method, path, given), self.texts(url, path, given))
        return [Sent(path, client, name, *each, is_sure, depth > 0) for each in choices]

    def _inner_calls(self, callee: Expression, path: str) -> Iterator[tuple[str, Expression]]:
        for value in self._values.evaluate(callee, path):
            value = value.items[0][0] if value.kind == "weak" else value
            if value.kind == "function":
                calls = self._view.slot(value.path, value.owner, ir.RELAYS)
                yield from ((value.path, call) for call in calls)

    def passed(self, arguments: Expression, path: str, given: Given | None) -> Given:
        passed: Given = {}
        for position, key, text in arguments:
            is_handed_on = len(text) == 1 and text[0][:1] == ("argument",) and not text[0][3]
            if given is not None and is_handed_on and key in ("", ir.ANY_NAME):
                held = {(position, k): v for (at, k), v in given.items() if at == text[0][2]}
                passed |= held
                if held or not text[0][4]:
                    continue
            passed[position, key] = self.texts(text, path, given)
        return passed

    def texts(self, text: Text, path: str, given: Given | None) -> list[Template]:
        """Each string that it may be."""
        choices = [self._choices(part, path, given) for part in text]
        return [sum(each, ()) for each in islice(product(*choices), _MOST_TEXTS)]

    def _choices(self, part: str | Expression, path: str, given: Given | None) -> list[Template]:
        if isinstance(part, str):
            return [(part,)]
        if part[0] == "choice":
            return [each for option in part[1:] for each in self.texts(option, path, given)]
        if part[0] != "argument" or given is None:
            return [self._plain((part,), path)]
        _, _, position, key, default, _ = part
        if (position, key) in given:
            return given[position, key]
        if (position, "") in given or (position, ir.ANY_NAME) in given:
            return [(UNKNOWN,)]
        return self.texts(default, path, None) if default else [(UNKNOWN,)]


def _spelling(sent: Sent) -> tuple[str, ...]:
    return tuple(
        "".join(p if isinstance(p, str) else "\0" for p in t) for t in (sent.method, sent.url)
    )


def _takes_its_url(call: Expression) -> bool:
    _, _, arguments, direct = call
    texts = [direct[3]] if direct else [text for _, key, text in arguments if key != "method"]
    return any(part[:1] == ("argument",) for text in texts for part in text)


def _is_only_a_base(url: Template) -> bool:
    return bool(_ONLY_A_BASE.fullmatch("".join(part for part in url if isinstance(part, str))))


def _flat(text: Text) -> Iterator[str | Expression]:
    """Its parts, with those of each choice."""
    for part in text:
        if isinstance(part, str) or part[0] != "choice":
            yield part
        else:
            yield from (inner for option in part[1:] for inner in _flat(option))


def written_in(text: Text) -> str:
    return "".join(part for part in _flat(text) if isinstance(part, str))


def parameters_in(text: Text) -> list[Expression]:
    return [p for p in _flat(text) if not isinstance(p, str) and p[0] == "argument"]


def url_parameters_in(text: Text) -> list[Expression]:
    """Those that are named as a URL is, or that stand in a path."""
    is_path = "/" in written_in(text)
    return [p for p in parameters_in(text) if is_path or URL_NAMES.search(p[5][0])]
