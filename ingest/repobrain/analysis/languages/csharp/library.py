"""What resolution needs to know of .NET's libraries, Entity Framework and ASP.NET.

The declarations keep only what carries a project's types through, or decides between overloads.
Types go by their simple names, and LINQ's methods stand in the interface that they extend.
"""

from __future__ import annotations

import re
from functools import partial

from repobrain.analysis.evaluator.resolver import Dialect
from repobrain.analysis.languages.csharp import CSharp
from repobrain.analysis.nominal.linking import NominalLinker
from repobrain.analysis.nominal.overloads import Overloads
from repobrain.analysis.nominal.projects import BuildProjects
from repobrain.analysis.nominal.routes import routes_of


def _each(template: str, names: str) -> str:
    return " ".join(template.replace("#", name) for name in names.split())


def _delegates(count: int) -> str:
    types = ", ".join("ABCDE"[:count])
    parameters = ", ".join(f"{each} {each.lower()}" for each in "ABCDE"[:count])
    return (
        f"delegate void Action<{types}>({parameters}); delegate R Func<{types}, R>({parameters});"
    )


DECLARATIONS = f"""
class Object {{ string ToString(); bool Equals(object o); int GetHashCode(); Type GetType(); }}
class Type {{ string Name; string FullName; }} class Enum {{}} class Delegate {{}}
class Exception {{ string Message; Exception InnerException; }}
{_each("class #Exception : Exception {}", "Argument InvalidOperation NotSupported NotImplemented")}
{_each("struct # {}", "Guid TimeSpan DateTime DateTimeOffset CancellationToken")}
class TextWriter : IDisposable {{}} class Stream : IDisposable {{}}
class Nullable<T> : T {{ T Value; T GetValueOrDefault(params object[] o); }}
interface IDisposable {{}} interface IEquatable<T> {{}} class StringWriter : TextWriter {{}}
class StringBuilder {{}} class Regex {{}}
class String : IEnumerable<char> {{
    int Length; string Empty; char this[int i] {{ get; }} string[] Split(params object[] o);
    {_each("string #(params object[] o);", "Format Join Concat Trim")}
    {_each("string #(params object[] o);", "Substring Replace ToLower ToUpper")}
}}
delegate void Action(); delegate R Func<R>(); delegate bool Predicate<T>(T t);
delegate int Comparison<T>(T a, T b); delegate void EventHandler<T>(object o, T t);
{" ".join(map(_delegates, range(1, 6)))}
class Expression<T> : T, LambdaExpression {{ T Compile(); }}
class Lazy<T> {{ T Value; }} class ThreadLocal<T> {{ T Value; }} class AsyncLocal<T> {{ T Value; }}
class Task {{ Task CompletedTask; Task<T> FromResult<T>(T t); Task<T> Run<T>(Func<T> f); }}
class Task<T> : Task {{ T Result; Task<T> ConfigureAwait(bool b); }}
class ValueTask<T> {{ T Result; Task<T> ConfigureAwait(bool b); Task<T> AsTask(); }}

interface IEnumerable {{ IEnumerable<T> OfType<T>(); IEnumerable<T> Cast<T>(); }}
interface IEnumerator<T> {{ T Current; }}
interface IEnumerable<T> : IEnumerable {{
    T element_; IEnumerator<T> GetEnumerator(); T[] ToArray(); List<T> ToList(); T ElementAt(int i);
    {_each("T #(Func<T, bool> f = null); T #OrDefault(Func<T, bool> f = null);", "First")}
    {_each("T #(Func<T, bool> f = null); T #OrDefault(Func<T, bool> f = null);", "Last Single")}
    {_each("Task<T> #Async(Func<T, bool> f = null);", "First FirstOrDefault")}
    {_each("Task<T> #Async(Func<T, bool> f = null);", "Single SingleOrDefault")}
    {_each("bool #(Func<T, bool> f = null);", "Any All")} int Count(Func<T, bool> f = null);
    {_each("IEnumerable<T> #(Func<T, bool> f);", "Where TakeWhile SkipWhile")}
    {_each("IEnumerable<T> #<K>(Func<T, K> f);", "OrderBy OrderByDescending")}
    {_each("IEnumerable<T> #<K>(Func<T, K> f);", "ThenBy DistinctBy Include")}
    {_each("IEnumerable<T> #(object o = null);", "Skip Take Concat Union Except Distinct Reverse")}
    {_each("IEnumerable<T> #();", "AsEnumerable AsQueryable AsNoTracking")}
    {_each("R #<R>(Func<T, R> f);", "Sum Min Max")} Task<List<T>> ToListAsync(object o = null);
    IEnumerable<R> Select<R>(Func<T, R> f); IEnumerable<R> Select<R>(Func<T, int, R> f);
    IEnumerable<R> SelectMany<R>(Func<T, IEnumerable<R>> f);
    IEnumerable<IGrouping<K, T>> GroupBy<K>(Func<T, K> f);
    Dictionary<K, T> ToDictionary<K>(Func<T, K> f);
    Dictionary<K, V> ToDictionary<K, V>(Func<T, K> f, Func<T, V> g);
}}
interface IGrouping<K, T> : IEnumerable<T> {{ K Key; }}
interface IReadOnlyCollection<T> : IEnumerable<T> {{ int Count; }}
interface IReadOnlyList<T> : IReadOnlyCollection<T> {{ T this[int i] {{ get; }} }}
interface ICollection<T> : IEnumerable<T> {{ int Count; void Add(T t); bool Remove(T t); }}
interface IList<T> : ICollection<T> {{ T this[int i] {{ get; }} }}
class ArrayOf<T> : IList<T>, IReadOnlyList<T>, ReadOnlySpan<T> {{ int Length; }}
class List<T> : IList<T>, IReadOnlyList<T> {{ void ForEach(Action<T> f); T Find(Predicate<T> f); }}
{_each("class #<T> : IReadOnlyList<T> {}", "ImmutableArray ImmutableList ReadOnlyCollection")}
{_each("class #<T> : IReadOnlyList<T> {}", "Span ReadOnlySpan")}
{_each("class #<T> : IList<T> {}", "Collection ObservableCollection")}
{_each("class #<T> : ICollection<T> {}", "ISet ConcurrentBag LinkedList")}
class HashSet<T> : ISet<T>, IReadOnlyCollection<T> {{}}
{_each("class #<T> : IEnumerable<T> {}", "IQueryable IAsyncEnumerable")}
class Stack<T> : IReadOnlyCollection<T> {{ T Pop(); T Peek(); }}
class Queue<T> : IReadOnlyCollection<T> {{ T Dequeue(); T Peek(); }}
class KeyValuePair<K, V> {{ K Key; V Value; K Item1; V Item2; }}
interface IReadOnlyDictionary<K, V> : IEnumerable<KeyValuePair<K, V>> {{
    V this[K k] {{ get; }} bool TryGetValue(K k, out V v); IEnumerable<K> Keys;
    IEnumerable<V> Values;
    V GetValueOrDefault(K k); V GetOrAdd(K k, Func<K, V> f);
}}
interface IDictionary<K, V> : IReadOnlyDictionary<K, V> {{ void Add(K k, V v); }}
{_each("class #Dictionary<K, V> : IDictionary<K, V> {}", "Concurrent Sorted Immutable")}
class Dictionary<K, V> : IDictionary<K, V> {{}}

class DbSet<T> : IQueryable<T> {{ T Find(params object[] o);
    Task<T> FindAsync(params object[] o); }}
interface IOptions<T> {{ T Value; }} class Mock<T> {{ T Object; }}
interface IServiceProvider {{ T GetService<T>(); T GetRequiredService<T>(); }}
interface IServiceScope {{ IServiceProvider ServiceProvider; }}
class WebApplicationBuilder {{ IServiceCollection Services; WebApplication Build(); }}
class WebApplication : IApplicationBuilder, IEndpointRouteBuilder, IHost {{
    IServiceProvider Services; WebApplicationBuilder CreateBuilder(params object[] o);
}}
"""

_WIDER = ["byte", "short", "int", "long", "float", "double", "decimal"]
_VALUE = ("IComparable", "IEquatable", "IFormattable", "IConvertible")


class CSharpEvaluator(Overloads):
    is_csharp = True
    text_type, root_type = "String", "Object"
    aliases = {  # noqa: RUF012
        "string": "String",
        "object": "Object",
        "dynamic": "Object",
        "Int32": "int",
        "Int64": "long",
        "Boolean": "bool",
        "Double": "double",
    }
    conversions = {  # noqa: RUF012
        **{name: (*_WIDER[n + 1 :], *_VALUE) for n, name in enumerate(_WIDER)},
        **dict.fromkeys(("char", "ushort", "sbyte"), (*_WIDER[2:], *_VALUE)),
        "uint": ("ulong", *_WIDER[3:], *_VALUE),
        "ulong": (*_WIDER[4:], *_VALUE),
        "bool": _VALUE,
        "String": ("ReadOnlySpan", *_VALUE),
        "null": (),
        "void": (),
    }
    common_methods = frozenset(re.findall(r"(\w+)[(<]", DECLARATIONS)) | {"Dispose", "Contains"}
    is_test_file = staticmethod(CSharp().is_test_file)


DIALECT = Dialect(
    "csharp_",
    partial(BuildProjects, CSharp(), DECLARATIONS),
    CSharpEvaluator,
    linker=NominalLinker,
    routes=routes_of,
)
