"""Each framework's cases, in `frameworks/`. A case is a project, and ends with what it must give.

Under `routes` stands every route, with its name in brackets and the keys of what runs for it. Under
`links` stands every request, event and convention; a `?` marks a guess. Under `also`, other links.
"""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis.frameworks.contracts import contracts_in
from repobrain.analysis.frameworks.inflection import plural, singular
from repobrain.analysis.frameworks.manifests import unread_frameworks
from repobrain.analysis.frameworks.templates import requests_in
from repobrain.analysis.languages import language_of
from repobrain.analysis.routes.linker import Routing
from repobrain.model.ids import SymbolId
from tests.support.calls import Resolver, check_damage, check_updates
from tests.support.lengths import run_length
from tests.support.repos import split_files

CASES = sorted(Path(__file__).with_name("frameworks").glob("*.txt"))
BY_FRAMEWORKS = ("request", "signal", "task", "injected", "string")


def read(case):
    files = split_files(case.read_text("utf-8"))
    expected = {name: files.pop(name, "").strip() for name in ("routes", "links", "also")}
    languages = dict.fromkeys(filter(None, map(language_of, files)))
    return (
        files,
        languages,
        {name: set(filter(None, t.split("\n"))) for name, t in expected.items()},
    )


def key(node_id):
    symbol = SymbolId.parse(node_id)
    return symbol.key or symbol.path


def spelled(link):
    return f"{key(link.source)} > {'?' if link.type == 'MAY_CALL' else ''}{key(link.target)}"


def contracts(path, files):
    language, content = language_of(path), files[path].encode()
    definitions = language.parse(path, content).definitions if language else ()
    return contracts_in(path, content, lambda: definitions, mixes_jvm=True)


def outcome(files, languages):
    resolvers = [Resolver(language) for language in languages]
    links = [link for each in resolvers for link in each.update(files)]
    facts = {path: facts for each in resolvers for path, facts in each.routes.items()}
    routing = Routing({path: [*facts.get(path, ()), *contracts(path, files)] for path in files})
    links += [link for found in routing.links.values() for link in found]
    routes = {
        " ".join([route.name, *([f"[{route.alias}]"] if route.alias else []), *sorted(runs)])
        for route in routing.routes.values()
        for runs in [[key(link.target) for link in links if link.source == route.id]]
    }
    return routes, links


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_routes_and_links(case, line_end):
    files, languages, expected = read(case)
    routes, links = outcome(
        {p: text.replace("\n", line_end) for p, text in files.items()}, languages
    )
    assert routes == expected["routes"]
    assert {spelled(link) for link in links if link.how in BY_FRAMEWORKS} == expected["links"]
    assert expected["also"] - set(map(spelled, links)) == set()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_an_update_equals_a_clean_build_as_files_go_and_come(case):
    files, languages, _ = read(case)
    edits = [edit for path, text in files.items() for edit in ({path: None}, {path: text})]
    for language in languages:
        check_updates(language, files, edits)


@settings(max_examples=run_length(300), deadline=None)
@given(st.sampled_from(CASES), st.data())
def test_an_update_equals_a_clean_build_after_damage(case, data):
    files, languages, _ = read(case)
    check_damage(next(iter(languages)), files, "(){}[]'\",.:/ \n@$#", data)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.html", """<a href="{{ url_for('auth.out', id=1) }}">""", ["GET <auth.out>"]),
        ("a.html", """<form action="{% url 'shop:pay' %}"\n method="post">""", ["POST <shop:pay>"]),
        ("a.html", """<b hx-delete="/a/{{ a["id"] }}?x=1"><a href="//cdn/x">""", ["DELETE /a/<>"]),
        ("a.html", """<b data-star-url="{{ path "/star/%d" .ID }}">""", [" /star/<>"]),
        ("a.html", """{# <a href="/old"> #}<!-- {% url 'x' %} --><a href="{{ x }}">""", []),
        ("a.html.erb", "<%= link_to 'x', post_path(p) %>", ["GET <post>"]),
        ("a.html.erb", "<%= link_to 'x', post_path(p), method: :delete %>", ["DELETE <post>"]),
        ("a.html.erb", "<%= button_to 'x', posts_url %>", ["POST <posts>"]),
        ("a.blade.php", """<form action="{{ route('a.b') }}">@method('PUT')""", [" <a.b>"]),
        ("a.html.twig", """<a class="x" href="{{ path('tag', {id: 1}) }}">""", ["GET <tag>"]),
        ("a.cshtml", """<a href="~/orders/@order.Id">""", ["GET /orders/<>"]),
    ],
)  # fmt: skip
def test_the_requests_of_a_template(path, text, expected):
    def written(request):
        parts = (part if isinstance(part, str) else f"<{part.name}>" for part in request.target)
        return f"{request.method} {''.join(parts)}"

    assert list(map(written, requests_in(path, f"file:{path}", text))) == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("api/requirements.txt", "flask==3\ntornado>=6\nbottleneck\n", ["tornado"]),
        ("package.json", '{"keywords": ["koa"], "dependencies": {"fastify": "^5"}}', ["fastify"]),
        ("go.mod", "require (\n\tgithub.com/kataras/iris/v12 v12.2.0\n)", ["kataras/iris"]),
        ("go.mod", "require connectrpc.com/connect v1.6.0 // indirect", []),
        ("Gemfile", "gem 'rails'\ngem \"grape\"\n# gem 'roda'", ["grape"]),
    ],
)
def test_a_manifest_tells_of_frameworks_that_have_no_description(path, text, expected):
    assert [each.name for each in unread_frameworks(path, text)] == expected


@pytest.mark.parametrize(
    "pair",
    ["post posts", "category categories", "address addresses", "status statuses", "news news",
     "sales_person sales_people", "search searches", "shelf shelves", "archive archives"],
)  # fmt: skip
def test_inflection(pair):
    one, many = pair.split()
    assert (plural(one), plural(many), singular(many), singular(one)) == (many, many, one, one)
