"""What Rust's standard library does with the project's values.

A smart pointer is what it holds. An `Option`, a `Result`, an iterator and a collection are all an
"array" of their items. A "lock" gives its item when it is unwrapped, or asked for anything else.
"""

from __future__ import annotations

from repobrain.analysis.evaluator import forms
from repobrain.analysis.evaluator.calls import BoundCall
from repobrain.analysis.evaluator.values import Bindings, Value, Values, elements, joined
from repobrain.analysis.languages.rust import Rust
from repobrain.analysis.languages.rust.evaluation import FIELD, PathEvaluator


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_POINTERS = _words(
    "Box Rc Arc Pin Cow Cell RefCell Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard Lazy "
    "LazyLock LazyCell ManuallyDrop Future BoxFuture AsRef AsMut Borrow Deref State Extension Data"
)
_LISTS = _words(
    "Option Result Vec VecDeque HashSet BTreeSet BinaryHeap LinkedList IndexSet FxHashSet Iterator "
    "IntoIterator DoubleEndedIterator ExactSizeIterator Iter IterMut IntoIter Peekable OnceCell "
    "OnceLock Weak Some Ok Poll Into"
)
_MAPS = _words("HashMap BTreeMap IndexMap FxHashMap")
_LOCKS = _words("Mutex RwLock")
_KEEP = _words("clone to_owned borrow borrow_mut as_ref as_mut deref deref_mut into_owned by_ref")
_MAKE = _words("default new from from_iter with_capacity pin")
_PARSE = _words("try_from from_str")
_UNWRAP = _words(
    "unwrap expect unwrap_or unwrap_or_else unwrap_or_default or_insert or_insert_with or_default "
    "get_or_init get_or_insert_with swap_remove into"
)
_SAME = _KEEP | _words(
    "iter iter_mut into_iter drain cloned copied rev skip take step_by chain filter skip_while "
    "take_while peekable peek collect to_vec as_slice as_deref as_deref_mut next next_back nth "
    "first last_mut first_mut get get_mut pop pop_front pop_back front back find min max last "
    "max_by_key min_by max_by ok ok_or ok_or_else or or_else map_err context with_context inspect "
    "min_by_key upgrade transpose replace"
)
_FLATTEN = _words("and_then filter_map flat_map find_map")
_LOOK_UP = _words("get get_mut remove entry insert values values_mut into_values")


class RustEvaluator(PathEvaluator):
    is_test_file = staticmethod(Rust().is_test_file)
    common_methods = (_SAME | _UNWRAP | _FLATTEN | _LOOK_UP | _MAKE) | _words(
        "map len is_empty push contains to_string fmt eq cmp write read flush as_str as_bytes join"
    )

    def built_in_type(self, name: str, arguments: list[Values]) -> Values:
        first, second = [*arguments, (), ()][:2]
        if name in ("Values", "ValuesMut", "IntoValues"):
            return self.pool.holding("array", second)
        if name in ("Iter", "IterMut", "IntoIter") and second:
            return self.pool.holding("map", first, second)
        if name in _LISTS or name in _LOCKS:
            return self.pool.holding("array" if name in _LISTS else "lock", first)
        if name in _MAPS:
            return self.pool.holding("map", first, second)
        return first if name in _POINTERS else self.pool.outside

    def built_in_member(self, value: Value, name: str) -> Values:
        if value.kind == "tuple" and name.removeprefix(FIELD).isdecimal():
            return joined(value.items[int(name.removeprefix(FIELD)) :][:1])
        if value.kind == "lock" and name not in (
            "lock",
            "read",
            "write",
            "unwrap",
            "expect",
            *_KEEP,
        ):
            return self.declared(value.items[0], name)
        if value.items or name in _KEEP or (value.kind == "class" and name in _MAKE | _PARSE):
            return self.pool.make("method", owner=name, items=((value,),))
        return ()

    def returned(self, callee: Value, call: BoundCall) -> Values:
        if callee.kind == "method":
            return self.method_result(callee, call)
        if callee.kind == "foreign":
            holder, _, name = callee.owner.rpartition("::")
            if name in ("Some", "Ok") or (name in ("new", "pin") and call.arguments):
                return self.built_in_type(
                    name if name[0].isupper() else holder, [self.argument(call, 0)]
                )
            is_same = name == "clone" or callee.owner in ("mem::take", "mem::replace", "Vec::from")
            return self.argument(call, 0) if is_same else self.pool.outside
        if callee.kind == "instance":  # a variant, or `Self`
            return (callee,)
        return self.instances(callee, ()) or super().returned(callee, call)

    def callback_parameters(self, method: Value) -> tuple[Values, ...]:
        if method.owner in ("map_err", "or_else", "unwrap_or_else"):
            return (self.pool.outside,)
        items = elements(self.pool, method.items[0][0])
        return ((), items) if method.owner.endswith("fold") else (items, items)

    def method_result(self, method: Value, call: BoundCall) -> Values:
        pool, name, receiver = self.pool, method.owner, method.items[0][0]
        if receiver.kind == "class":
            made = self.instances(receiver, ())
            return pool.holding("array", made) if name in _PARSE else made
        if receiver.kind == "map" and name in _LOOK_UP:
            return pool.holding("array", receiver.items[1])
        if receiver.kind == "map" and name.endswith("keys"):
            return pool.holding("array", receiver.items[0])
        if name in _UNWRAP:
            return receiver.items[0]
        if name in _KEEP or receiver.kind == "lock":
            return (receiver,)
        items = elements(pool, receiver)
        if name in ("collect", "parse") and call.types:
            given = self.evaluate(call.types[0], call.path, call.bindings)
            if any(each.items and each.items[-1] for each in given):
                return given
        if name in _SAME:
            return pool.holding("array", items)
        if name == "map" or name in _FLATTEN:
            made = self.result(self.argument(call, 0))
            return pool.holding("array", made) if name == "map" else made
        if name == "flatten":
            return items
        if name == "enumerate":
            return pool.holding("array", pool.holding("tuple", pool.outside, items))
        if name == "zip":
            others = self.across(self.argument(call, 0), self._items)
            return pool.holding("array", pool.holding("tuple", items, others))
        return pool.outside

    def _each(self, e: forms.Each, path: str, bindings: Bindings) -> Values:
        return self.across(self.evaluate(e[1], path, bindings), self._items)

    def _items(self, value: Value) -> Values:
        """What `?`, `Some(…)` or a loop takes out of it."""
        if value.kind == "instance":
            step = self.declared((value,), "next") or self.declared((value,), "into_iter")
            return self.across(self.result(step), self._held)
        return self._held(value)

    def _held(self, value: Value) -> Values:
        return value.items[0] if value.kind == "lock" else elements(self.pool, value)

    def _item(self, e: forms.Item, path: str, bindings: Bindings) -> Values:
        def item(value: Value) -> Values:
            if value.kind == "instance":
                return self.result(self.declared((value,), "index"))
            return value.items[-1] if value.items else self.pool.outside

        return self.across(self.evaluate(e[1], path, bindings), item)
