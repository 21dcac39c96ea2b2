from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repobrain.graph.parameters import literal, storable

TEXT = st.text(st.characters() | st.sampled_from("\"'\\`\n\r\t\0\ud800{}$"))
PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**62), 2**62) | TEXT.map(storable),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "end"]), inner)
    ),
    max_leaves=6,
)


@given(PLAIN)
def test_a_value_comes_back_as_it_went_in(database, value):
    assert database.graph("repobrain:catalog").read("RETURN $v AS v", v=value) == [{"v": value}]


@pytest.mark.parametrize("value", [Path("x"), b"x", float("nan"), 2**64, {"a b": 1}, {1}])
def test_only_plain_values_become_cypher(value):
    with pytest.raises(TypeError):
        literal(value)
