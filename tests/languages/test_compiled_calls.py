"""Go's and Rust's links."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis.languages import language_of
from tests.support.calls import check_calls, check_damage, check_updates, links_of
from tests.support.lengths import run_length
from tests.support.repos import split_files

CASES = {
    extension: sorted(Path(__file__).with_name(folder).glob("*.txt"))
    for extension, folder in (("go", "go_calls"), ("rs", "rust_calls"))
}
PROJECTS = {
    extension: {path: text for c in cases for path, text in split_files(c.read_text()).items()}
    for extension, cases in CASES.items()
}
each_language = pytest.mark.parametrize("extension", CASES)


@pytest.mark.parametrize("case", [*CASES["go"], *CASES["rs"]], ids=lambda case: case.stem)
def test_calls(case):
    check_calls(case.read_text())


def others(extension):
    links = links_of(PROJECTS[extension])
    return {f"{link.source} {link.how} {link.target}" for link in links if "CALL" not in link.type}


def test_imports_bases_and_uses_in_go():
    links = others("go")
    assert links >= {
        "file:main.go import file:money/tax.go",
        "class:zoo/animals.go::Dog base class:zoo/animals.go::Named",
        "class:zoo/animals.go::Dog base type:zoo/animals.go::Speaker",
        "variable:money/tax.go::Default holds variable:money/tax.go::Rate",
        "variable:money/tax.go::Default holds function:money/tax.go::NewPrice",
        "function:main.go::global read variable:money/tax.go::Default",
        "function:money/tax.go::NewPrice write variable:money/tax.go::Price.Cents",
        "function:money/round.go::Price.Print write variable:money/tax.go::Price.Cents",
        "function:zoo/visit.go::containers type type:zoo/animals.go::Pack",
    }
    assert "class:zoo/animals.go::Radio base type:zoo/animals.go::Speaker" not in links


def test_imports_bases_and_uses_in_rust():
    price = "money/src/price.rs"
    assert others("rs") >= {
        f"file:money/src/lib.rs import file:{price}",
        f"file:money/src/lib.rs import function:{price}::parse",
        "class:zoo/src/lib.rs::Dog base type:zoo/src/lib.rs::Speak",
        f"function:{price}::parse read variable:money/src/lib.rs::RATE",
        f"function:{price}::parse write variable:{price}::Price.cents",
        f"function:money/src/price/round.rs::Price.cents read variable:{price}::Price.cents",
        "function:zoo/src/visit.rs::matched read variable:zoo/src/lib.rs::Guest.Pet",
    }


@each_language
def test_files_as_people_save_them(extension):
    files = PROJECTS[extension]
    saved = {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}
    assert links_of(saved) == links_of(files)


@pytest.mark.parametrize("manifest", ["", "[", "package = 1", "[lib]\npath = 1"])
def test_a_broken_manifest_costs_only_its_crate(manifest):
    links = links_of(PROJECTS["rs"] | {"money/Cargo.toml": manifest})
    assert any(link.target.endswith("::check") for link in links)


@each_language
def test_an_update_equals_a_clean_build_as_files_go_and_come(extension):
    files = PROJECTS[extension]
    edits = [edit for path, text in files.items() for edit in ({path: None}, {path: text})]
    check_updates(language_of(f"a.{extension}"), files, edits)


@each_language
@settings(max_examples=run_length(30), deadline=None, derandomize=True)
@given(st.data())
def test_an_update_equals_a_clean_build_after_damage(extension, data):
    check_damage(language_of(f"a.{extension}"), PROJECTS[extension], "(){}[]<>.,:;*!|a \n", data)


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.go", "package a\nfunc f() {}\nfunc g() { f()%s }"),
        ("a.rs", "fn f() {}\nfn g() { f()%s; }"),
    ],
)
def test_the_start_of_a_long_chain_is_seen(path, code):
    links = links_of({path: code % (".next()" * 2000)})
    assert [link.target for link in links] == [f"function:{path}::f"]
