"""What resolution needs to know of Java's standard library and of Spring Data.

The declarations keep only what carries a project's types through, or decides between overloads.
Types go by their simple names.
"""

from __future__ import annotations

import re
from functools import partial

from repobrain.analysis.evaluator.resolver import Dialect
from repobrain.analysis.languages.java import Java
from repobrain.analysis.nominal.linking import NominalLinker
from repobrain.analysis.nominal.overloads import Overloads
from repobrain.analysis.nominal.projects import BuildProjects
from repobrain.analysis.nominal.routes import routes_of

DECLARATIONS = """
class Object { String toString(); boolean equals(Object o); int hashCode(); Class<?> getClass(); }
class Class<T> { T cast(Object o); String getName(); String getSimpleName(); }
class Enum<E> { String name(); int ordinal(); E[] values(); E valueOf(String s); }
class ArrayOf<T> { T element_; int length; T[] clone(); }
class CharSequence { int length(); char charAt(int i); }
class String extends CharSequence {
    String substring(int... i); String trim(); String strip(); String toLowerCase(Object... o);
    String toUpperCase(Object... o); String replace(Object a, Object b);
    String[] split(Object... o);
    String replaceAll(String a, String b); String format(Object... o); String valueOf(Object... o);
    String join(Object... o); String repeat(int n); byte[] getBytes(Object... o); boolean isEmpty();
    char[] toCharArray(); int indexOf(Object... o); boolean contains(Object o);
}
class Appendable {} class Cloneable {} class Serializable {} class Comparable<T> {}
class AutoCloseable {} class Closeable extends AutoCloseable {}
class StringBuilder extends CharSequence implements Appendable {
    StringBuilder append(Object... o);
}
class Throwable { String getMessage(); Throwable getCause(); }
class Exception extends Throwable {}
class RuntimeException extends Exception {}
class IOException extends Exception {}
class File {} class Path {} class URL {} class URI {} class Charset {} class Pattern {}
class InputStream extends Closeable {} class OutputStream extends Closeable {}
class Reader extends Closeable {} class Writer extends Closeable implements Appendable {}
class StringReader extends Reader {} class StringWriter extends Writer {}

interface Runnable { void run(); }
interface Supplier<T> { T get(); }
interface Callable<T> { T call(); }
interface Consumer<T> { void accept(T t); }
interface BiConsumer<T, U> { void accept(T t, U u); }
interface Predicate<T> { boolean test(T t); }
interface BiPredicate<T, U> { boolean test(T t, U u); }
interface Function<T, R> { R apply(T t); }
interface BiFunction<T, U, R> { R apply(T t, U u); }
interface UnaryOperator<T> extends Function<T, T> {}
interface BinaryOperator<T> extends BiFunction<T, T, T> {}
interface Comparator<T> { int compare(T a, T b); }

class Iterator<T> { T next(); T previous(); void forEachRemaining(Consumer<T> f); }
class ListIterator<T> extends Iterator<T> {}
class Iterable<T> { T element_; Iterator<T> iterator(); void forEach(Consumer<T> f); }
class Collection<T> extends Iterable<T> {
    int size(); boolean isEmpty(); boolean add(T t); boolean remove(Object o);
    boolean contains(Object o); boolean removeIf(Predicate<T> f); Stream<T> stream();
    Stream<T> parallelStream(); <A> A[] toArray(A[] a); T getFirst(); T getLast();
}
class List<T> extends Collection<T> {
    T get(int i); T remove(int i); T set(int i, T t); List<T> subList(int a, int b);
    ListIterator<T> listIterator(int... i); void sort(Comparator<T> c); <E> List<E> of(E... e);
    <E> List<E> copyOf(Collection<E> c);
}
class Set<T> extends Collection<T> { <E> Set<E> of(E... e); }
class Queue<T> extends Collection<T> { T peek(); T poll(); T remove(); T take(); }
class Deque<T> extends Queue<T> {
    T pop(); T peekFirst(); T peekLast(); T pollFirst(); T pollLast(); T removeFirst();
    T removeLast();
}
class ArrayList<T> extends List<T> {} class LinkedList<T> extends List<T> implements Deque<T> {}
class Stack<T> extends List<T> implements Deque<T> {} class ArrayDeque<T> extends Deque<T> {}
class AbstractList<T> extends List<T> {} class CopyOnWriteArrayList<T> extends List<T> {}
class HashSet<T> extends Set<T> {} class LinkedHashSet<T> extends Set<T> {}
class TreeSet<T> extends Set<T> {} class SortedSet<T> extends Set<T> {}
class PriorityQueue<T> extends Queue<T> {} class BlockingQueue<T> extends Queue<T> {}
class Entry<K, V> { K getKey(); V getValue(); }
class Map<K, V> {
    V get(Object k); V getOrDefault(Object k, V v); V put(K k, V v); V remove(Object k); int size();
    V computeIfAbsent(K k, Function<K, V> f); V compute(K k, BiFunction<K, V, V> f);
    Set<K> keySet();
    Collection<V> values(); Set<Entry<K, V>> entrySet(); void forEach(BiConsumer<K, V> f);
}
class HashMap<K, V> extends Map<K, V> {} class LinkedHashMap<K, V> extends Map<K, V> {}
class TreeMap<K, V> extends Map<K, V> {} class SortedMap<K, V> extends Map<K, V> {}
class EnumMap<K, V> extends Map<K, V> {} class ConcurrentMap<K, V> extends Map<K, V> {}
class ConcurrentHashMap<K, V> extends Map<K, V> {}
class Optional<T> {
    T get(); T orElse(T t); T orElseGet(Supplier<T> f); T orElseThrow(Object... o);
    Optional<T> filter(Predicate<T> f); <R> Optional<R> map(Function<T, R> f); Stream<T> stream();
    <R> Optional<R> flatMap(Function<T, Optional<R>> f); void ifPresent(Consumer<T> f);
    <E> Optional<E> of(E e); <E> Optional<E> ofNullable(E e);
}
class Stream<T> {
    Stream<T> filter(Predicate<T> f); <R> Stream<R> map(Function<T, R> f); Stream<T> distinct();
    <R> Stream<R> flatMap(Function<T, Stream<R>> f); Stream<T> sorted(Comparator<T>... c);
    Stream<T> limit(long n); Stream<T> skip(long n); Stream<T> peek(Consumer<T> f);
    List<T> toList();
    void forEach(Consumer<T> f); boolean anyMatch(Predicate<T> f); boolean allMatch(Predicate<T> f);
    boolean noneMatch(Predicate<T> f); Optional<T> findFirst(); Optional<T> findAny();
    Optional<T> min(Comparator<T> c); Optional<T> max(Comparator<T> c); <E> Stream<E> of(E... e);
    IntStream mapToInt(Function<T, ?> f); LongStream mapToLong(Function<T, ?> f);
}
class Reference<T> { T get(); }
class ThreadLocal<T> extends Reference<T> {} class AtomicReference<T> extends Reference<T> {}
class WeakReference<T> extends Reference<T> {} class SoftReference<T> extends Reference<T> {}
class Future<T> { T get(Object... o); }
class CompletableFuture<T> extends Future<T> {
    T join(); <R> CompletableFuture<R> thenApply(Function<T, R> f);
    CompletableFuture<Void> thenAccept(Consumer<T> f);
}
class Objects { <T> T requireNonNull(T t, Object... o); }
class Arrays { <T> List<T> asList(T... t); <T> Stream<T> stream(T[] t); }
class Collections { <T> List<T> singletonList(T t); <T> List<T> unmodifiableList(List<T> l); }

class CrudRepository<T, I> { Optional<T> findById(I i); List<T> findAll(); T save(T t); }
class JpaRepository<T, I> extends CrudRepository<T, I> {}
class Page<T> extends Iterable<T> { List<T> getContent(); <R> Page<R> map(Function<T, R> f); }
"""

_WIDER = ["byte", "short", "int", "long", "float", "double"]
_BOXES = dict(zip(_WIDER, ["Byte", "Short", "Integer", "Long", "Float", "Double"], strict=True))
_VALUE = ("Comparable", "Serializable")


class JavaEvaluator(Overloads):
    is_csharp = False
    text_type, root_type = "String", "Object"
    conversions = {  # noqa: RUF012
        **{
            name: (*_WIDER[n + 1 :], _BOXES[name], "Number", *_VALUE)
            for n, name in enumerate(_WIDER)
        },
        **{_BOXES[name]: ("Number", *_VALUE, *_WIDER[n:]) for n, name in enumerate(_WIDER)},
        "char": (*_WIDER[2:], "Character", *_VALUE),
        "Character": (*_VALUE, "char", *_WIDER[2:]),
        "boolean": ("Boolean", *_VALUE),
        "Boolean": (*_VALUE, "boolean"),
        "String": ("CharSequence", *_VALUE),
        "Class": ("Type", "AnnotatedElement", "Serializable"),
        "ArrayOf": ("Serializable",),
        "null": (),
        "void": (),
    }
    common_methods = frozenset(re.findall(r"(\w+)\(", DECLARATIONS)) | {"close", "build", "write"}
    is_test_file = staticmethod(Java().is_test_file)


DIALECT = Dialect(
    "java_",
    partial(BuildProjects, Java(), DECLARATIONS),
    JavaEvaluator,
    linker=NominalLinker,
    routes=routes_of,
)
