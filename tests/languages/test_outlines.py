"""Definitions and fingerprints of the languages that are described by query files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repobrain.analysis.languages import arguments_of, conventions_of, language_of
from tests.support.lengths import run_length

# Each with its definitions: kind, key and, after ^, parent.
SAMPLES = {
    "shop/cart.go": (
        """package shop
const Limit = 3
type Cart struct { items []int }
type Pricer interface { Price(n int) int }
// Add puts one in.
func (c *Cart) Add(a, b int, more ...int) {
\tvar local = split("a b", 1)
}
func (o Other[T]) Add() {}
""",
        "variable Limit, class Cart, variable Cart.items ^Cart, type Pricer, "
        "function Pricer.Price ^Pricer, function Cart.Add ^Cart, function Other.Add ^Other",
    ),
    "src/cart.rs": (
        """struct Cart { items: u8 }
impl Cart {
    /// Add puts one in.
    #[inline]
    fn items(&self, a: u8, b: u8) { split("a b", 1); }
}
impl Debug for Cart { fn fmt(&self) {} }
impl fmt::Display for Cart { fn fmt(&self) {} }
#[cfg(test)]
mod tests { #[test] fn adds() {} }
""",
        "class Cart, variable Cart.items~field ^Cart, function Cart.items ^Cart, "
        "function Cart.fmt~Debug ^Cart, function Cart.fmt~Display ^Cart, function tests.adds",
    ),
    "Cart.java": (
        """class Cart {
  int x, y;
  Cart() {}
  /** Add puts one in. */
  void add(int a, java.util.List<String> b) { int local = split("a b", 1); }
  void add(String... all) {}
}
""",
        "class Cart, variable Cart.x ^Cart, variable Cart.y ^Cart, function Cart.constructor ^Cart"
        ", function Cart.add~(int,List<String>) ^Cart, function Cart.add~(String[]) ^Cart",
    ),
    "Cart.cs": (
        """namespace Shop;
class Cart {
  int Size { get; set; }
  int Twice => 2;
  /// <summary>Add puts one in.</summary>
  void Add(int a, int b = 0) { split("a b", 1); }
}
interface ICart {}
""",
        "class Cart, variable Cart.Size ^Cart, function Cart.Twice ^Cart, function Cart.Add ^Cart, "
        "type ICart",
    ),
    "cart.c": (
        """#define LIMIT 3
typedef struct { int *items; } cart;
int later(void);
/* Add puts one in. */
SHOP_API char *add(int a, char *b) { int local = split("a b", 1); }
""",
        "variable LIMIT, class cart, variable cart.items ^cart, function add",
    ),
    "cart.cc": (
        """namespace shop {
class SHOP_EXPORT Cart { ~Cart() {} virtual int size() = 0; void add(int a, int b); };
Cart::Cart() {}
// Add puts one in.
template <class T> void Cart::add(int a, const T& b) { split("a b", 1); }
}
""",
        "class Cart, function Cart.destructor ^Cart, function Cart.size ^Cart, "
        "function Cart.constructor ^Cart, function Cart.add ^Cart",
    ),
    "cart.rb": (
        """module Shop
  LIMIT = 3
  class Cart
    # Add puts one in.
    def add(a, b = 0)
      split("a b", 1)
    end
    attr_reader :items
  end
end
""",
        "class Shop, variable Shop.LIMIT ^Shop, class Shop.Cart ^Shop, "
        "function Shop.Cart.add ^Shop.Cart, variable Shop.Cart.items ^Shop.Cart",
    ),
    "Cart.php": (
        """<?php
namespace Shop;
class Cart {
    const LIMIT = 3;
    private $items;
    /** Add puts one in. */
    public function add(int $a, $b = 0) { split("a b", 1); }
}
""",
        "class Cart, variable Cart.LIMIT ^Cart, variable Cart.items ^Cart, function Cart.add ^Cart",
    ),
    "Cart.kt": (
        """package shop
class Cart(val items: Int) {
  /** Add puts one in. */
  fun add(a: Int, b: Int = other) {
    val local = split("a b", 1)
  }
}
interface Pricer
""",
        "class Cart, variable Cart.items ^Cart, function Cart.add ^Cart, type Pricer",
    ),
}
each_sample = pytest.mark.parametrize("path", SAMPLES)


def parsed(path, text):
    return language_of(path).parse(path, text.encode())


def changed(path, before, after):
    changes = language_of(path).changes(path, before.encode(), after.encode())
    return {(new or old).key for old, new in changes}


def documented(path):
    (found,) = (d for d in parsed(path, SAMPLES[path][0]).definitions if d.doc)
    return found


@each_sample
def test_definitions_with_their_parents_docs_and_parameters(path):
    text, wanted = SAMPLES[path]
    file = parsed(path, text)
    found = (f"{d.kind} {d.key} ^{d.parent}".removesuffix(" ^") for d in file.definitions)
    assert (", ".join(found), file.problem) == (wanted, "")
    add = documented(path)
    assert add.doc == "Add puts one in."
    assert [p.name for p in add.parameters if p.role == "positional"] == ["a", "b"]
    line = text[: text.index("split")].count("\n") + 1
    assert add.line <= line <= add.end_line
    assert [a.text for a in arguments_of(path, text.encode(), line, ["split"])] == ['"a b"', "1"]


@each_sample
def test_layout_and_comments_change_nothing_and_a_string_does(path):
    text, comment = SAMPLES[path][0], "# why" if path.endswith(".rb") else "// why"
    assert not changed(path, text, text.replace('("a b", 1', f'( {comment}\n  "a b",\n  1'))
    assert not changed(path, text, "\ufeff" + text.replace("\n", "\r\n"))
    for string in ('"a  b"', '"a b // c"'):
        assert documented(path).key in changed(path, text, text.replace('"a b"', string))


@pytest.mark.parametrize(
    ("path", "before", "after", "is_same"),
    [
        ("a.go", "func f() { g(1) }\n", "func f() {\n g(\n1,\n)\n}\n", True),
        ("a.rb", "def f = 'a'\n", 'def f = "a"\n', True),
        ("a.rb", "def f = '#{a}'\n", 'def f = "#{a}"\n', False),
        ("a.rb", "A = <<X\n a\nX\n", "A = <<X\n b\nX\n", False),
        ("a.rs", "fn f() {}", "#[inline] fn f() {}", False),
        ("a.c", "int f() { return a - -b; }", "int f() { return a-- + b; }", False),
        ("A.java", "class A { char c = ' '; }", "class A { char c = '\t'; }", False),
    ],
)
def test_what_counts_as_a_change(path, before, after, is_same):
    assert (not changed(path, before, after)) == is_same


@pytest.mark.parametrize(
    ("path", "text", "command"),
    [
        (
            "a/b/x_test.go",
            "package b\nfunc TestA(t *T) {}\nfunc Testing() {}\nfunc TestB(t *T) {}\n",
            "go test ./a/b -run ^TestA$|^TestB$",
        ),
        ("a/src/walk.rs", "mod tests { #[tokio::test] fn a() {} fn b() {} }", "-- walk::tests::a"),
        ("tests/api.rs", "#[test] fn a() {}", "-- a"),
        ("A.java", "package p; class A { class B { @Test void a() {} } }", "-Dtest=p.A$B#a"),
        ("A.cs", "namespace P { class A { [Fact] void a() {} [Theory] void b() {} } }", "a|P.A.b"),
        ("a_test.cc", "TEST_F(Cart, Adds) {}", "ctest -R Cart.Adds"),
        ("spec/a_spec.rb", "describe A do\n it 'adds' do\n end\nend\n", "rspec spec/a_spec.rb:2"),
        ("tests/ATest.php", "<?php class ATest { function testA() {} }", "--filter ATest::testA"),
        ("A.kt", "package p\nclass A {\n @Test fun `a b`() {}\n}\n", "--tests p.A.a b"),
    ],
)
def test_tests_are_named_as_their_runner_takes_them(path, text, command):
    ids = [d.test_id for d in parsed(path, text).definitions if d.test_id]
    conventions = conventions_of(path)
    assert " ".join([conventions.test_runner, *conventions.test_arguments(ids)]).endswith(command)


def test_an_inline_module_of_tests_is_test_code():
    found = parsed("src/cart.rs", SAMPLES["src/cart.rs"][0]).definitions
    assert [d.key for d in found if d.in_tests] == ["tests.adds"]


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("vendor/a/a.go", "package a", "vendored"),
        ("a.go", "// Copyright\n\n// Code generated by moq; DO NOT EDIT.\npackage a", "generated"),
        ("A.cs", "// <auto-generated>\n", "generated"),
        ("a.pb.cc", "", "generated"),
        ("gen.go", 'package a\nconst h = "// Code generated by x; DO NOT EDIT."\n', ""),
    ],
)
def test_what_nobody_wrote_is_left_out(path, text, reason):
    assert language_of(path).skip_reason(path, text.encode()) == reason


@each_sample
@settings(max_examples=run_length(30), derandomize=True, deadline=None)
@given(data=st.data())
def test_changes_agree_with_parse_whatever_the_damage(path, data):
    text = SAMPLES[path][0]
    for _ in range(3):
        start = data.draw(st.integers(0, len(text)))
        filler = data.draw(st.text("{}()\"'\n/*é,.: a", max_size=3))
        text = text[:start] + filler + text[start + data.draw(st.integers(0, 12)) :]
        changes = language_of(path).changes(path, b"", text.encode())
        wanted = [(d.kind, d.key, d.hash, d.body_hash) for d in parsed(path, text).definitions]
        assert [new for _, new in changes] == wanted


def test_branches_of_the_preprocessor_do_not_hide_what_follows():
    text = "int f(int a) {\n#if A\n if (a) {\n#else\n if (!a) {\n#endif\n }\n}\nint g() {}\n"
    file = parsed("a.c", text)
    assert ([d.key for d in file.definitions], file.problem) == (["f", "g"], "")
    assert changed("a.c", text, text.replace("!a", "~a")) == {"f"}
