"""Calls, uses and routes in Java and C#."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis.languages import language_of
from repobrain.analysis.languages.csharp import library as csharp
from repobrain.analysis.languages.java import library as java
from repobrain.analysis.routes.linker import Routing
from repobrain.model.ids import SymbolId
from tests.support.calls import Resolver, check_calls, check_damage, check_updates, links_of
from tests.support.lengths import run_length
from tests.support.repos import split_files

JAVA, CSHARP = language_of("a.java"), language_of("a.cs")
CASES = {
    language: sorted(Path(__file__).with_name(folder).glob("*.txt"))
    for language, folder in ((JAVA, "java_calls"), (CSHARP, "csharp_calls"))
}
FILES = {
    language: {path: text for case in cases for path, text in split_files(case.read_text()).items()}
    for language, cases in CASES.items()
}
each_language = pytest.mark.parametrize("language", FILES, ids=lambda language: language.name)


def spelled(links):
    """Without paths, except for files."""
    return {f"{key(link.source)} {link.type} {key(link.target)} {link.how}" for link in links}


def key(node):
    return SymbolId.parse(node).key if "::" in node else node.rpartition("/")[2]


def routing(language):
    project = Resolver(language)
    project.update(FILES[language])
    return spelled(link for found in Routing(project.routes).links.values() for link in found)


@pytest.mark.parametrize(
    "case", [*CASES[JAVA], *CASES[CSHARP]], ids=lambda case: f"{case.parent.name}/{case.stem}"
)
def test_calls(case):
    check_calls(case.read_text())


@pytest.mark.parametrize(("language", "library"), [(JAVA, java), (CSHARP, csharp)])
def test_the_library_is_valid_code(language, library):
    assert not language.tree("", library.DECLARATIONS.encode()).root_node.has_error


def test_java_imports_bases_and_uses():
    assert spelled(links_of(FILES[JAVA])) >= {
        "Till.java IMPORTS Money.java import",
        "Main.java IMPORTS List.java import",
        "Dog INHERITS Animal base",
        "Kennel INHERITS Pen base",
        "Dog USES Dog.toString hook",
        "Till.total USES Money.zero holds",
        "Till.samePackage USES Money.CENTS read",
        "Till.samePackage USES Till.total write",
        "Till.samePackage USES Money class",
        "Till.samePackage USES Money.Rate type",
        "Main.run USES Main.Line.price read",
        "Main.run USES Main.Order.notes read",
    }


def test_csharp_imports_bases_and_uses():
    assert spelled(links_of(FILES[CSHARP])) >= {
        "Page.cs IMPORTS Words.cs import",
        "Puppy INHERITS Dog base",
        "Cat INHERITS IAnimal base",
        "Page.Members USES Cart.Count write",
        "Page.Members USES Item class",
        "Vet.Generics USES Pen~<T> type",
    }


def test_spring_routes():
    handled = {
        "GET /api/pets": "all",
        "GET /api/pets/{id}": "one",
        "GET /api/pets/by-id/{id}": "one",
        "POST /api/pets/search": "search",
        "PUT /api/pets/search": "search",
    }
    assert routing(JAVA) == {
        *(f"{route} CALLS PetController.{name} handler" for route, name in handled.items()),
        *(f"{route} USES Paths.{name} read" for route in handled for name in ("API", "PETS")),
        *(f"{route} CALLS PetController.owner handler" for route in handled),
        "PetClient.all CALLS GET /api/pets request",
        "PetTest.one CALLS GET /api/pets/{id} request",
        "PetTest.search CALLS POST /api/pets/search request",
    }


def test_aspnet_routes():
    assert routing(CSHARP) == {
        "GET /api/Pets CALLS PetsController.All handler",
        "GET /api/Pets/{id} CALLS PetsController.One handler",
        "POST /api/Pets/search CALLS PetsController.Find handler",
        "POST /api/Pets/search USES PetsController.Search read",
        "GET /files/{path:path} CALLS PetsController.File handler",
        "ANY /Home/Index CALLS HomeController.Index handler",
        "DELETE /todos/{id} CALLS Todos.Remove handler",
        "PetTests.One CALLS GET /api/Pets/{id} request",
        "PetTests.Remove CALLS DELETE /todos/{id} request",
    }


@each_language
@pytest.mark.parametrize(
    "saved", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")]
)
def test_files_as_people_save_them(language, saved):
    files = FILES[language]
    assert links_of({path: saved(text) for path, text in files.items()}) == links_of(files)


@each_language
def test_long_chains_and_cyclic_bases_are_followed(language):
    extends = "extends" if language is JAVA else ":"
    code = f"""class A {extends} B {{ public A next() {{ return null; }}
        void chain() {{ this{".next()" * 600}; }} void sum() {{ var a = next(){" + 1" * 2000}; }} }}
        class B {extends} A {{}}"""
    links = spelled(links_of({f"A{language.extensions[0]}": code}))
    assert {(link.split()[0], link.split()[2]) for link in links} >= {
        ("A.chain", "A.next"),
        ("A.sum", "A.next"),
    }


@each_language
def test_each_file_may_go_and_come_back(language):
    files = FILES[language]
    edits = [{path: version} for path, text in files.items() for version in (None, text)]
    check_updates(language, files, edits)


@each_language
@settings(max_examples=run_length(15), deadline=None, derandomize=True)
@given(data=st.data())
def test_an_update_equals_a_clean_build(language, data):
    check_damage(language, FILES[language], 'aD.,;:(){}<>[]"?= \n', data)
