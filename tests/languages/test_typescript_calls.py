from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis.languages import language_of
from tests.support.calls import Resolver, check_calls, check_damage, check_updates, links_of
from tests.support.lengths import run_length
from tests.support.repos import split_files

TYPESCRIPT = language_of("a.ts")
CASES = sorted(Path(__file__).with_name("typescript_calls").glob("*.txt"))
EVERYTHING = {path: text for case in CASES for path, text in split_files(case.read_text()).items()}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_calls(case):
    check_calls(case.read_text())


def test_imports_bases_uses_and_set_up():
    links = {link[:3] for link in links_of(EVERYTHING)}
    page = "function:ui/page.test.tsx::Page > "
    assert links >= {
        ("IMPORTS", "file:src/main.ts", "file:packages/money/src/tax.ts"),
        ("INHERITS", "class:zoo/animals.ts::Dog", "class:zoo/animals.ts::Animal"),
        ("USES", "function:zoo/visit.ts::constructed", "class:zoo/animals.ts::Pen"),
        ("MAY_CALL", f"{page}draws", f"{page}beforeEach"),
    }


@pytest.mark.parametrize(
    "saved", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")]
)
def test_files_as_people_save_them(saved):
    assert links_of({p: saved(text) for p, text in EVERYTHING.items()}) == links_of(EVERYTHING)


@pytest.mark.parametrize(
    "config",
    ["", "[]", "{", '{"extends": "./tsconfig.json"}', '{"compilerOptions": {"paths": {"*": 1}}}'],
)
def test_a_broken_config_costs_only_its_aliases(config):
    project = Resolver(TYPESCRIPT)
    whole = project.update(EVERYTHING)
    lost = set(whole) - set(
        project.update(EVERYTHING | {"tsconfig.json": config, "tsconfig.base.json": config})
    )
    assert {link.source for link in lost} == {"function:src/main.ts::throughAnAlias"}


HOSTILE = {
    "parentheses": "x = " + "(" * 3000 + "1" + ")" * 3000,
    "calls": "x = " + "f(" * 3000 + ")" * 3000,
    "members": "x = f" + ".a()" * 5000,
    "sum": "x = " + " || ".join(["f"] * 5000),
    "blocks": "if (f) {" * 2000 + "}" * 2000,
    "arrows": "const x = " + "() => " * 2000 + "1",
    "objects": "const x = " + "{a: " * 2000 + "f" + "}" * 2000,
    "patterns": "const " + "[" * 2000 + "a" + "]" * 2000 + " = f",
    "annotation": "let x: " + "Array<" * 500 + "A" + ">" * 500,
    "markup": "x = " + "<A>" * 1000 + "</A>" * 1000,
    "suites": "describe('a', () => {" * 500 + "})" * 500,
    "ancestors": "".join(f"class C{n + 1} extends C{n} {{}}\n" for n in range(400))
    + "new C400().x()",
    "cycle": "class A extends B {}\nclass B extends A {}\ntype T = T | U\ntype U = T\nnew A().x()",
    "growing": "function g<T>(x: T) { return g([x, {x}]) }\ng(f).x.x()",
    "itself": "import * as me from './a'\nexport * from './a'\nme.nothing()",
    "aliases": "const a0 = f\n"
    + "".join(f"const a{n + 1} = a{n} || a{n}\n" for n in range(500))
    + "a500()",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_inference_is_bounded(name):
    links = links_of({"a.tsx": f"function f() {{}}\nfunction user() {{ f() }}\n{HOSTILE[name]}\n"})
    assert ("CALLS", "function:a.tsx::user", "function:a.tsx::f", 2, "direct") in links


PATHS = ["a.ts", "a.js", "b.ts", "c/index.ts", "c.tsx", "a.test.ts"]
PIECES = [
    *(f"export * from './{name}'" for name in "abc"),
    *(f"import {{ A, B, f, g, x }} from './{name}'" for name in "abc"),
    "export { f as g } from './b'",
    "const { f } = require('./a')",
    "module.exports = { f() { g() } }",
    "export const x = new A()",
    "export const x = [f(new B())]",
    "x.m(); g(x).n()",
    "export interface A { m(): B }",
    "export class A { m() { return this.n() } n() { return new B() } }",
    "export class B extends A { n() { return super.n() } }",
    "export class B implements A { get n() { return f(this) } m() {} }",
    "export function f(v: A) { return v.m() }",
    "export function f<T>(v: T): T { g(v); return v }",
    "export const g = (v) => { v.n().m(); return new A() }",
    "export enum B { m = x, n }",
    "export type A = { m: B; n: typeof x }",
    "export class A { m = x; constructor(readonly n: B) {} }",
    "exports.x = g(() => B.m); x.get('/a', () => f())",
    "@g() export class B { constructor(@Inject('a') public m: A) { m.n() } }",
    "f({ provide: 'a', useClass: A })",
    "it('works', () => { f(x).n })",
]
FILE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(";\n".join)
EDITS = st.dictionaries(st.sampled_from(PATHS), st.none() | FILE, min_size=1, max_size=2)


@settings(max_examples=run_length(150))
@given(st.fixed_dictionaries(dict.fromkeys(PATHS, FILE)), st.lists(EDITS, min_size=3, max_size=6))
def test_updates_equal_a_clean_build(files, edits):
    check_updates(TYPESCRIPT, files, edits)


@settings(max_examples=run_length(60))
@given(st.data())
def test_damaged_files_resolve_like_a_clean_build(data):
    check_damage(TYPESCRIPT, EVERYTHING, "()[]{}<>:,.=*@`'\"\\\n /#x", data)
