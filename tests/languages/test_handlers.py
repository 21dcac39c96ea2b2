"""The tables of handlers agree with what their methods declare, and with the grammars."""

from importlib import import_module
from typing import get_args, get_origin, get_type_hints

import pytest

from repobrain.analysis.languages.csharp import CSharp
from repobrain.analysis.languages.go import Go
from repobrain.analysis.languages.java import Java
from repobrain.analysis.languages.rust import Rust


def named(address):
    module, _, name = address.rpartition(".")
    return getattr(import_module(f"repobrain.analysis.languages.{module}"), name)


def tags_of(handler):
    """Those of the forms that its expression is declared to have."""
    declared = get_type_hints(handler)["e"]
    forms = [declared] if get_origin(declared) is tuple else get_args(declared)
    return {tag for form in forms for tag in get_args(get_args(form)[0])}


@pytest.mark.parametrize(
    "address",
    [
        "csharp.library.CSharpEvaluator",
        "go.evaluation.GoEvaluator",
        "java.library.JavaEvaluator",
        "rust.standard.RustEvaluator",
        "typescript.standard.ScriptEvaluator",
    ],
)
def test_each_tag_leads_to_a_method_that_takes_its_form(address):
    evaluator = named(address)(view=None)
    handlers = evaluator.handlers()
    assert [tag for tag, handler in handlers.items() if tag not in tags_of(handler)] == []
    assert {tag for handler in handlers.values() for tag in tags_of(handler)} == handlers.keys()


@pytest.mark.parametrize(
    ("language", "address", "more"),
    [
        (CSharp(), "csharp.lowering.CSharpLowering", [set()]),
        (Go(), "go.routes.GoRouteLowering", []),
        (Java(), "java.lowering.JavaLowering", [set()]),
        (Rust(), "rust.routes.RustRouteLowering", [Rust().load_grammar()]),
    ],
)
def test_a_lowering_handles_only_types_of_node_that_its_grammar_has(language, address, more):
    grammar = language.load_grammar()
    types = {grammar.node_kind_for_id(number) for number in range(grammar.node_kind_count)}
    lowering = named(address)("a", b"", [], *more)
    assert lowering.handlers().keys() - types <= {"ERROR"}
