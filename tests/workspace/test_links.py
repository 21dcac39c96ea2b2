"""What crosses from one member into another, and what must not."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.workspace.versions import admits
from tests.support.family import API, MONEY, STORE, WEB, labels, replace_in

NPM = (
    """
    --- package.json
    {"name": "@acme/money", "version": "1.0.0", "main": "src/index.ts"}
    --- src/index.ts
    export { toCents } from "./rounding";
    --- src/rounding.ts
    export function toCents(amount: number) { return amount * 100; }
    """,
    """
    --- package.json
    {"name": "store", "dependencies": {"@acme/money": "^1.0.0"}}
    --- basket.ts
    import { toCents } from "@acme/money";
    export function total() { return toCents(1); }
    """,
    "toCents",
)
GO = (
    """
    --- go.mod
    module example.com/acme/money
    --- rounding.go
    package money

    func ToCents(amount int) int { return amount * 100 }
    """,
    """
    --- go.mod
    module example.com/acme/store

    require example.com/acme/money v1.0.0
    --- basket.go
    package store

    import "example.com/acme/money"

    func total() int { return money.ToCents(1) }
    """,
    "ToCents",
)
CARGO = (
    """
    --- Cargo.toml
    [package]
    name = "acme-money"
    version = "1.0.0"
    --- src/lib.rs
    mod rounding;
    pub use rounding::to_cents;
    --- src/rounding.rs
    pub fn to_cents(amount: i32) -> i32 { amount * 100 }
    """,
    """
    --- Cargo.toml
    [package]
    name = "store"
    [dependencies]
    acme-money = "1"
    --- src/lib.rs
    pub fn total() -> i32 { acme_money::to_cents(1) }
    """,
    "to_cents",
)
JAVA = """
    --- pom.xml
    <project><groupId>acme</groupId><artifactId>money</artifactId><version>1</version></project>
    --- src/main/java/acme/Money.java
    package acme;
    public class Money { public static int toCents(int amount) { return amount * 100; } }
    """
MAVEN = (
    JAVA,
    """
    --- pom.xml
    <project><artifactId>store</artifactId><dependencies><dependency>
    <groupId>acme</groupId><artifactId>money</artifactId></dependency></dependencies></project>
    --- src/main/java/store/Basket.java
    package store;
    import acme.Money;
    class Basket { int total() { return Money.toCents(1); } }
    """,
    "toCents",
)
GRADLE = (
    JAVA,
    """
    --- build.gradle.kts
    dependencies { implementation("acme:money:1") }
    --- src/main/java/Basket.java
    import acme.Money;
    class Basket { int total() { return Money.toCents(1); } }
    """,
    "toCents",
)
NUGET = (
    """
    --- Acme.Money.csproj
    <Project><PropertyGroup><Version>1.0.0</Version></PropertyGroup></Project>
    --- Money.cs
    namespace Acme;
    public class Money { public static int ToCents(int amount) { return amount * 100; } }
    """,
    """
    --- Store.csproj
    <Project><ItemGroup><PackageReference Include="Acme.Money" /></ItemGroup></Project>
    --- Basket.cs
    using Acme;
    class Basket { int total() { return Money.ToCents(1); } }
    """,
    "ToCents",
)


@pytest.mark.parametrize(
    ("library", "user", "name"),
    [NPM, GO, CARGO, MAVEN, GRADLE, NUGET],
    ids=["npm", "go", "cargo", "maven", "gradle", "nuget"],
)
def test_a_call_crosses_by_package(brain, family, library, user, name):
    _, money, _ = family(money=library, store=user)
    [store] = brain.call("impact", money, target=name)["elsewhere"]
    assert [(each["name"], each["resolved"]) for each in store["callers"]] == [("total", True)]


def test_kotlin_that_may_use_another_members_java_is_a_blind_spot(brain, family):
    _, money, _ = family(money=JAVA, store=GRADLE[1] + "--- Till.kt\n    fun ring() = 1\n")
    spots = brain.call("impact", money, target="toCents")["blind_spots"]
    assert any("store may use it from Java or Kotlin" in spot for spot in spots)


def test_a_reach_goes_on_to_the_tests_and_the_people_there(brain, family):
    _, money, store = family(money=MONEY, store=STORE)
    [found] = brain.call("impact", money, target="_nearest")["elsewhere"]
    assert (found["repo"], found["folder"]) == ("store", str(store.root))
    assert labels(found["callers"]) == ["total"] and labels(found["tests"]) == ["test_total"]
    assert labels(found["experts"]) == ["Store"]
    [found] = brain.call("impact", money, target="Rounder")["elsewhere"]
    assert labels(found["dependents"])[0] == "Generous"
    assert brain.call("impact", money, target="unused")["elsewhere"] == []
    # From the user, as its code imports the name.
    assert brain.call("impact", store, target="money.to_cents")["project"] == "money"


def test_what_a_diff_breaks_there_decides_the_verdict(brain, family):
    _, money, _ = family(money=MONEY, store=STORE)

    def broken_by(path, old, new):
        replace_in(money, path, old, new)
        found = brain.call("impact", money, diff="HEAD")
        money.git("checkout", ".")
        lines = [(b["path"], b["line"]) for each in found["elsewhere"] for b in each["broken"]]
        assert (found["verdict"] == "broken") == bool(lines)
        return lines

    rounding, basket = "money/rounding.py", "store/basket.py"
    assert broken_by(rounding, "to_cents(amount)", "to_cents(amount, mode)") == [(basket, 6)]
    assert (basket, 1) in broken_by("money/__init__.py", ", to_cents", "")
    assert broken_by(rounding, "to_cents(amount)", "to_cents(amount, mode=0)") == []


def test_a_namesake_that_no_manifest_asks_for_is_not_linked(brain, family):
    _, money, _ = family(money=MONEY, store=STORE.replace("Money_Lib>=1", "other"))
    assert brain.call("impact", money, target="_nearest")["elsewhere"] == []


def test_another_version_is_named_and_a_missing_member_stops_nobody(brain, family):
    _, money, _, lost = family(money=MONEY, store=STORE.replace(">=1", "<2"), lost=STORE)
    shutil.rmtree(lost.root)
    found = brain.call("impact", money, target="to_cents")
    assert [each["repo"] for each in found["elsewhere"]] == ["store"]
    assert any("lost was not read" in spot for spot in found["blind_spots"])
    assert any("<2, and 2.0 is checked out" in notice for notice in found["notices"])


def test_a_reach_passes_through_members_and_a_cycle_ends(brain, family):
    def link(name, needs, body):
        manifest = f'[project]\nname = "{name}"\ndependencies = ["{needs}"]\n'
        return {"pyproject.toml": manifest, f"{name}.py": f"import {needs}\n\n\n{body}"}

    _, first, *_ = family(
        one=link("one", "three", "def a():\n    three.c()\n"),
        two=link("two", "one", "def b():\n    one.a()\n"),
        three=link("three", "two", "def c():\n    two.b()\n"),
    )
    found = {each["repo"]: each for each in brain.call("impact", first, target="a")["elsewhere"]}
    [caller] = found["three"]["callers"]
    assert [hop["to"] for hop in caller["chain"]] == ["two:b", "one:a"]
    assert found.keys() == {"two", "three"}


def test_a_request_reaches_its_route_and_breaks_with_it(brain, family):
    folder, api, _ = family(api=API, web=WEB)
    [web] = brain.call("impact", api, target="order")["elsewhere"]
    assert labels(web["callers"]) == ["loadOrder"] and web["through"] == ["requests"]
    whole = brain.call("overview", folder)
    assert [each["request"] for each in whole["unserved"]] == ["GET /coupons"]
    assert labels(whole["uncalled"]) == ["GET /audit"]
    replace_in(api, "app.py", "/orders/", "/purchases/")
    [web] = brain.call("impact", folder, diff="HEAD")["elsewhere"]
    assert [(each["path"], each["line"]) for each in web["broken"]] == [("orders.js", 2)]


def test_a_route_that_two_members_serve_needs_a_host(brain, family):
    client = WEB.replace("`https://shop.example.com", "`${process.env.SHOP_URL}")
    folder, api, old, _ = family(api=API, old=API, web=client)

    def sureness(server):
        found = brain.call("impact", server, target="order")["elsewhere"]
        return [caller["resolved"] for each in found for caller in each["callers"]]

    assert sureness(api) == sureness(old) == [False]
    (folder / "compose.yaml").write_text(
        "services:\n  shop: {build: ./api}\n"
        "  web: {build: ./web, environment: ['SHOP_URL=http://shop:80']}\n"
    )
    assert (sureness(api), sureness(old)) == ([False], [])


def test_a_topic_crosses_by_its_spelling(brain, family):
    _, sender, _ = family(
        sender={"send.py": 'def send(bus):\n    bus.publish("orders.placed")\n'},
        mailer={"mail.js": 'export function listen(bus) {\n  bus.on("orders.placed");\n}\n'},
    )
    replace_in(sender, "send.py", "orders.placed", "orders.made")
    found = brain.call("impact", sender, diff="HEAD")
    assert labels(found["elsewhere"][0]["text_matches"]) == ["listen"]
    assert found["verdict"] == "unchecked"


VERSIONS = st.tuples(*[st.integers(0, 12)] * 3)


@given(VERSIONS, VERSIONS)
def test_constraints_order_versions_as_numbers(one, other):
    own, named = (".".join(map(str, each)) for each in (one, other))
    assert admits("python", f">={named}", own) == (one >= other)
    assert admits("python", f"<{named}", own) == (one < other)
    assert admits("npm", named, own) == (one == other)
    assert not admits("npm", f"^{named}", own) or (one >= other and one[0] == other[0])


def test_an_exported_constant_is_meant_before_its_declaration_and_its_tests(brain, family):
    library = NPM[0].replace(
        "export function toCents(amount: number)", "export const toCents = make;"
    )
    library += """--- lib/index.d.ts
    export declare const toCents: Function;
    --- test/rounding.test.ts
    describe("toCents", () => { it("rounds", () => {}); });
    """
    _, money, _ = family(money=library.replace(" { return amount * 100; }", ""), store=NPM[1])
    found = brain.call("impact", money, target="toCents")
    assert found["target"]["path"] == "src/rounding.ts" and found["elsewhere"]
