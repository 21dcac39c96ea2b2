"""What a user gets of a language that is described by query files."""

import pytest

from repobrain.text.targets import parse

CART = "package shop\n\ntype Cart struct{ size int }\n"
ADD = "func (c *Cart) Add(n int) int {\n\treturn c.size + n*priceOfOneItem + shippingCost\n}\n"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("WalkBuilder::build", "WalkBuilder.build"),
        ("crate::walk::Walk::new()", "walk.Walk.new"),
        ("Shop::Cart#empty?", "Shop.Cart.empty?"),
        ("shop.(*Cart).Add", "shop.Cart.Add"),
        ("\\Http\\Client::send", "Http.Client.send"),
        ("Q.java::take", "Q.java::take"),
        ("src\\shop", "src\\shop"),
        ("Makefile#L3", "Makefile#L3"),
    ],
)
def test_a_name_may_be_spelled_as_its_language_does(typed, meant):
    assert parse(typed).text == meant


def test_a_method_belongs_to_its_type_in_another_file_as_both_move(query, repo):
    def parent():
        return query("impact", repo, target="(*Cart).Add")["target"]["parent"]

    added = repo.commit({"shop/cart.go": CART + ADD})
    repo.commit({"shop/cart.go": CART, "shop/add.go": "package shop\n" + ADD})
    assert parent() == "class:shop/cart.go::Cart"
    assert added in str(query("history", repo, target="add.go::(*Cart).Add")["commits"])
    repo.commit({"shop/cart.go": None, "shop/types.go": CART, "other/cart.go": CART})
    assert parent() == "class:shop/types.go::Cart"
    repo.commit({"shop/types.go": None, "other/cart.go": None})
    assert parent() == ""


def test_a_mix_of_java_and_kotlin_says_what_is_not_followed(query, repo):
    repo.commit({"A.java": "class A { void run() {} }", "B.kt": "fun b() = A().run()\n"})
    assert "Between Java and Kotlin" in str(query("impact", repo, target="A#run"))


def test_a_type_reaches_the_tests_of_its_methods_in_other_files(brain, ingest, repo):
    test = 'package shop\nimport "testing"\nfunc TestAdd(t *testing.T) { made().Add(1) }\n'
    files = {"cart.go": CART + "func made() *Cart { return nil }\n", "add_test.go": test}
    repo.commit(files | {"add.go": "package shop\n" + ADD})
    ingest(repo)
    for target in ("Cart", "Cart.Add"):
        printed = brain.run("impact", target, cwd=repo.root).stdout
        assert "Run: go test . -run '^TestAdd$'" in printed


def test_go_tests_are_listed_as_one_pattern(brain, ingest, repo):
    tests = "package shop\nfunc TestA(t *T) { Sum() }\nfunc TestB(t *T) { Sum() }\n"
    repo.commit({"shop/a.go": "package shop\nfunc Sum() {}\n", "shop/a_test.go": tests})
    ingest(repo)
    listed = brain.run("impact", "Sum", "--test-ids", cwd=repo).stdout.split()
    assert listed == ["./shop", "-run", "^TestA$|^TestB$"]
