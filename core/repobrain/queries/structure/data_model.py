"""What an application stores: its models, or else its tables, and which refers to which."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from repobrain.analysis.file_roles import is_aside, is_migration
from repobrain.model.results.overview import Entity
from repobrain.queries.change.keys import TABLE
from repobrain.queries.reader import Reader
from repobrain.queries.structure.tree import Tree
from repobrain.queries.texts import texts_of
from repobrain.text.names import name_parts

_CLASSES = (
    "MATCH (n:Class) WHERE NOT n.test RETURN n.name AS name, n.path AS path, n.line AS line, "
    "n.first_line AS first, n.end_line AS last, n.signature AS signature, "
    "indegree(n, 'USES', 'CALLS', 'INHERITS') AS uses"
)
# Of Django, SQLAlchemy, SQLModel, Rails, Eloquent and Sequelize.
_MODEL_BASE = re.compile(
    r"\((?:.*[, ])?(?:\w+\.Model|Abstract(?:Base)?User)[,)]|\btable=True"
    r"|< (?:ApplicationRecord|ActiveRecord::Base)|\bextends (?:Model|Authenticatable)\b"
)
# Of JPA, TypeORM, Doctrine, SQLAlchemy, GORM and Entity Framework.
_MODEL_MARK = re.compile(r'[@\\]Entity\b|__tablename__|`[^`\n]*\bgorm:"|\[Table\(')
_MARK_WORDS = ("Entity", "__tablename__", "gorm", "Table")
_REFERENCE = re.compile(
    r"(?im)^.*(?:foreign_?key|references|belongs_?to|(?:many|one)to(?:one|many)|gorm:.*constraint)"
    r".*(?:\n.*)?"
)
_DROPPED = re.compile(r"(?i)\bDROP TABLE (?:IF EXISTS )?\W?(\w+)")


def data_model(reader: Reader, tree: Tree) -> list[Entity]:
    """Those that most others refer to come first."""
    found = list(_models(reader, tree)) or list(_tables(reader, tree))
    keys = {_key(entity["name"]): entity["name"] for entity, _ in found}
    for entity, text in found:
        words = (word for lines in _references(text) for word in re.findall(r"\w+", lines))
        named = dict.fromkeys(keys[key] for key in map(_key, words) if key in keys)
        entity["refers_to"] = [name for name in named if name != entity["name"]]
    referred = Counter(name for entity, _ in found for name in entity["refers_to"])
    return sorted((entity for entity, _ in found), key=lambda each: -referred[each["name"]])


def _references(text: str) -> Iterator[str]:
    """Each declaration of one. It goes on in the next line where it ends in a bracket."""
    for found in _REFERENCE.finditer(text):
        first, _, second = found[0].partition("\n")
        yield found[0] if first.rstrip().endswith("(") or first.lstrip()[:1] in "@#" else first
        if _REFERENCE.match(second):
            yield second


def _models(reader: Reader, tree: Tree) -> Iterator[tuple[Entity, str]]:
    texts = texts_of(reader)
    marked = frozenset().union(*(texts.may_spell(word, derived=False) for word in _MARK_WORDS))
    for row in sorted(reader.read(_CLASSES), key=lambda row: (-row["uses"], row["name"])):
        path, has_base = row["path"], _MODEL_BASE.search(row["signature"] or "")
        if path not in tree.code or is_aside(path) or not (has_base or path in marked):
            continue
        text = "\n".join(tree.text(path).split("\n")[row["first"] - 1 : row["last"]])
        if (has_base or _MODEL_MARK.search(text)) and not re.search(
            r"abstract(?:_class|__)?", text
        ):
            yield Entity(name=row["name"], path=path, line=row["line"], refers_to=[]), text


def _tables(reader: Reader, tree: Tree) -> Iterator[tuple[Entity, str]]:
    texts, found = texts_of(reader), dict[str, tuple[Entity, str]]()
    prefix = "" if tree.top == "." else f"{tree.top}/"
    statements = (f"{verb} TABLE" for verb in ("CREATE", "ALTER", "DROP"))
    for path in sorted({p for each in statements for p in texts.may_spell(each, derived=False)}):
        is_own = path in tree.code or is_migration(path) or path.endswith(".sql")
        if not is_own or not path.startswith(prefix) or _is_of_tests(tree, path):
            continue
        text = texts.text(path)
        for match in sorted([*TABLE.finditer(text), *_DROPPED.finditer(text)], key=re.Match.start):
            name, statement = match[1], text[match.end() :].partition(";")[0]
            if match.re is _DROPPED:
                found.pop(name, None)
            elif name in found:
                found[name] = found[name][0], f"{found[name][1]}\n{statement}"
            elif match[0][:6].upper() == "CREATE":
                line = text.count("\n", 0, match.start()) + 1
                found[name] = Entity(name=name, path=path, line=line, refers_to=[]), statement
    yield from found.values()


def _is_of_tests(tree: Tree, path: str) -> bool:
    return bool(
        re.search(r"(?:^|/)(?:tests?|specs?|fixtures?|testdata)/|[._]down\.sql$", path)
    ) or (path in tree.files and tree.files[path].test)


def _key(name: str) -> str:
    """The same for `FeedIcon`, `feed_icon` and `feed_icons`."""
    return re.sub(r"(?:ies|y|s)$", "", "".join(name_parts(name)))


def owned_by(entities: Sequence[Entity], paths: Sequence[str]) -> list[str]:
    inside = set(paths)
    return [entity["name"] for entity in entities if entity["path"] in inside]
