"""Java and Kotlin calling each other. Each has its own resolver, so they meet by full names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from repobrain.analysis.frameworks.contracts.source import Source
from repobrain.model.code import LinkType
from repobrain.model.ids import file_id
from repobrain.model.routes import Declared, Naming, RouteFact
from repobrain.text.code_text import code_alone

EXTENSIONS = (".java", ".kt")
_PACKAGE = re.compile(r"^package ([\w.]+)", re.MULTILINE)
_IMPORT = re.compile(r"^import (?:static )?([\w.]+?)(\.\*)?(?: as (\w+))?;? *$", re.MULTILINE)
_CLASS = re.compile(r"(?<![\w.@])([A-Z]\w*)(\()?")
_MEMBER = re.compile(
    r"(?<![\w.])(?:this\.)?(\w+)(?:\(\))?(?:\.INSTANCE|\.Companion|[?!]*)\.(\w+)(\()?"
)
_TYPED = (
    re.compile(r"(?P<name>\w+)\s*:\s*(?P<type>[A-Z]\w*)"),
    re.compile(r"\bva[lr] (?P<name>\w+) = (?:new )?(?P<type>[A-Z]\w*)\("),
    re.compile(r"\b(?P<type>[A-Z]\w*)(?:<[^<>]*>)? (?P<name>[a-z]\w*)\s*[=;,):]"),
)
_BASES = re.compile(
    r"(?:\b(?:extends|implements)\s|(?:\)|\b(?:class|object|interface) \w+)\s*:)(?!.*\)\s*:)(.*)"
)


def facts_in(source: Source) -> Iterator[RouteFact]:
    for each in source.definitions:
        if not each.test_id and "private " not in each.signature:
            yield Declared(each.qname.replace(".Companion.", "."), source.id_of(each))
    yield from _Namings(source).all()


class _Namings:
    def __init__(self, source: Source) -> None:
        self._source, self._code = source, code_alone(source.path, source.text)
        imports = _IMPORT.findall(self._code)
        self._imported = {
            alias or name.rpartition(".")[2]: name for name, star, alias in imports if not star
        }
        self._packages = _PACKAGE.findall(self._code)[:1] or [""]
        self._packages += [name for name, star, _ in imports if star]
        self._types = {m["name"]: m["type"] for each in _TYPED for m in each.finditer(self._code)}

    def all(self) -> Iterator[Naming]:
        """The first of each kind from each definition."""
        found: dict[tuple[str, tuple[str, ...], str], Naming] = {}
        for each in (*self._imports(), *self._bases(), *self._classes(), *self._members()):
            found.setdefault((each.source, each.names, each.how), each)
        yield from found.values()

    def _full_names(self, cls: str) -> list[str]:
        if cls in self._imported:
            return [self._imported[cls]]
        return [f"{package}.{cls}".lstrip(".") for package in self._packages]

    def _at(self, offset: int, kind: LinkType, names: Sequence[str], how: str) -> Naming:
        line = self._source.line_at(offset)
        return Naming(kind, self._source.holder(line), tuple(names), line, how)

    def _imports(self) -> Iterator[Naming]:
        for found in _IMPORT.finditer(self._code):
            line = self._source.line_at(found.start())
            yield Naming("USES", file_id(self._source.path), (found[1],), line, "import")

    def _bases(self) -> Iterator[Naming]:
        for cls in self._source.of_kind("class", "type"):
            listed = _BASES.search(re.sub(r"<[^<>]*>", "", cls.signature))
            for base in re.findall(r"(?<![\w.(])[A-Z]\w*", listed[1]) if listed else ():
                names = tuple(self._full_names(base))
                yield Naming("INHERITS", self._source.id_of(cls), names, cls.line, "base")

    def _classes(self) -> Iterator[Naming]:
        for found in _CLASS.finditer(self._code):
            names = self._full_names(found[1])
            yield self._at(found.start(), "USES", names, "class" if found[2] else "type")
            if found[2]:
                made_by = [f"{name}.constructor" for name in names]
                yield self._at(found.start(), "CALLS", made_by, "constructor")

    def _members(self) -> Iterator[Naming]:
        """Of a class, or of a variable whose type is declared."""
        for found in _MEMBER.finditer(self._code):
            receiver, member = found[1], found[2]
            is_class = receiver[0].isupper()
            cls = receiver if is_class else self._types.get(receiver)
            if cls is None:
                continue
            owners = self._full_names(cls)
            if cls.endswith("Kt"):  # Java's name for the top level of a Kotlin file
                owners = [owner.rpartition(".")[0] for owner in owners]
            spellings = _spellings(member, is_call=bool(found[3]))
            names = [f"{owner}.{each}".lstrip(".") for owner in owners for each in spellings]
            yield self._at(found.start(2), "CALLS", names, "direct" if is_class else "method")


def _spellings(member: str, *, is_call: bool) -> list[str]:
    """What one language reads as a property, the other has as a getter and a setter."""
    if not is_call:
        return [member, f"get{member[0].upper()}{member[1:]}"]
    accessed = re.fullmatch(r"[gs]et([A-Z])(\w*)", member)
    return [member, accessed[1].lower() + accessed[2]] if accessed else [member]
