"""The packages that a manifest offers and needs. One that is malformed says nothing."""

from __future__ import annotations

import configparser
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple
from xml.etree import ElementTree

from repobrain.text import jsonc

LANGUAGES = {
    "python": ("Python",),
    "npm": ("TypeScript/JavaScript",),
    "go": ("Go",),
    "cargo": ("Rust",),
    "maven": ("Java", "Kotlin"),
    "nuget": ("C#",),
}
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)\s*(?:\[.*?\])?\s*\(?([<>=~!][^;#)]*)?")
_COORDINATES = re.compile(r"""["']([\w.-]+):([\w.-]+)(?::([^"'@:]+))?["']""")
_CARGO_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
_NPM_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


class Package(NamedTuple):
    ecosystem: str
    name: str
    version: str  # its own where it is offered, and else what is asked for; "" if unknown
    is_offered: bool
    manifest: str = ""

    @property
    def key(self) -> tuple[str, str]:
        """Gradle may set a group anywhere, so an artifact goes by its name alone."""
        return self.ecosystem, re.sub(r"[-_.]+", "-", self.name.rpartition(":")[2].lower())


def is_manifest(path: str) -> bool:
    return _reader_of(path) is not None


def packages_in(path: str, text: str) -> list[Package]:
    read = _reader_of(path)
    try:
        found = list(read(text, path)) if read else []
    except (ValueError, TypeError, AttributeError, RecursionError, SyntaxError, configparser.Error):
        return []
    named = (each for each in found if each.name and isinstance(each.name, str))
    return [each._replace(version=str(each.version).strip(), manifest=path) for each in named]


def _requirements(lines: Iterable[object]) -> Iterator[Package]:
    for line in lines:
        if isinstance(line, str) and (found := _REQUIREMENT.match(line.rpartition("#egg=")[2])):
            yield Package("python", found[1], found[2] or "", False)


def _table(ecosystem: str, needs: Mapping[str, Any]) -> Iterator[Package]:
    """Each value is a version, or a table that may have one and may give the real name."""
    for name, wanted in needs.items():
        given = wanted if isinstance(wanted, dict) else {"version": wanted}
        yield Package(ecosystem, given.get("package", name), given.get("version", ""), False)


def _pyproject(text: str, path: str) -> Iterator[Package]:
    data = tomllib.loads(text)
    poetry = data.get("tool", {}).get("poetry", {})
    project = poetry | data.get("project", {})
    yield Package("python", project.get("name", ""), project.get("version", ""), True)
    groups = project.get("optional-dependencies", {}) | data.get("dependency-groups", {})
    for listed in (data.get("project", {}).get("dependencies", ()), *groups.values()):
        yield from _requirements(listed)
    for group in (poetry, *poetry.get("group", {}).values()):
        yield from _table("python", group.get("dependencies", {}))
    yield from _table("python", data.get("packages", {}))  # of a Pipfile


def _setup_py(text: str, path: str) -> Iterator[Package]:
    given = dict(re.findall(r"""\b(name|version)\s*=\s*["']([\w.-]+)["']""", text)[::-1])
    yield Package("python", given.get("name", ""), given.get("version", ""), True)
    for listed in re.findall(r"(?is)require\w*\s*=\s*[\[{(](.*?)[\]})]\s*,?\s*\n", text):
        yield from _requirements(re.findall(r"""["']([^"']+)["']""", listed))


def _setup_cfg(text: str, path: str) -> Iterator[Package]:
    config = configparser.ConfigParser(interpolation=None)
    config.read_string(text)
    name, version = (config.get("metadata", key, fallback="") for key in ("name", "version"))
    yield Package("python", name, version, True)
    yield from _requirements(config.get("options", "install_requires", fallback="").split("\n"))


def _requirements_txt(text: str, path: str) -> Iterator[Package]:
    return _requirements(text.split("\n"))


def _package_json(text: str, path: str) -> Iterator[Package]:
    data = jsonc.loads(text)
    yield Package("npm", data.get("name", ""), data.get("version", ""), True)
    for table in _NPM_TABLES:
        yield from _table("npm", data.get(table, {}))


def _go_mod(text: str, path: str) -> Iterator[Package]:
    for name in re.findall(r'(?m)^module\s+"?([^\s"]+)', text):
        yield Package("go", name, "", True)
    replaced = re.findall(r"(\S+)(?: v\S+)? => \.", text)
    for name, version in re.findall(r"(?m)^(?:require)?\s*(\S+) (v\S+)\s*(?://.*)?$", text):
        yield Package("go", name, "" if name in replaced else version, False)


def _cargo_toml(text: str, path: str) -> Iterator[Package]:
    data = tomllib.loads(text)
    own = data.get("package", {})
    version = own.get("version", "")
    yield Package("cargo", own.get("name", ""), version if isinstance(version, str) else "", True)
    for holder in (data, data.get("workspace", {}), *data.get("target", {}).values()):
        for table in _CARGO_TABLES:
            yield from _table("cargo", holder.get(table, {}))


def _pom_xml(text: str, path: str) -> Iterator[Package]:
    project = ElementTree.fromstring(text)

    def package(element: ElementTree.Element, *, is_offered: bool) -> Package:
        version = element.findtext("{*}version") or element.findtext("{*}parent/{*}version") or ""
        if named := re.fullmatch(r"\$\{([\w.-]+)\}", version):
            version = project.findtext(f"{{*}}properties/{{*}}{named[1]}") or ""
        return Package("maven", element.findtext("{*}artifactId", ""), version, is_offered)

    yield package(project, is_offered=True)
    yield from (package(each, is_offered=False) for each in project.iterfind(".//{*}dependency"))


def _gradle(text: str, path: str) -> Iterator[Package]:
    """A build script, its settings, or its catalog of versions."""
    named = re.findall(r"""(?:rootProject\.name|artifactId)\s*=\s*["']([\w.-]+)["']""", text)
    if posixpath.basename(path).startswith("build."):
        named.append(posixpath.basename(posixpath.dirname(path)))
    version = re.search(r"""(?m)^version\s*=?\s*["']([\w.-]+)["']""", text)
    yield from (Package("maven", name, version[1] if version else "", True) for name in named)
    for _, artifact, wanted in _COORDINATES.findall(text):
        yield Package("maven", artifact, "" if "$" in wanted else wanted, False)


def _csproj(text: str, path: str) -> Iterator[Package]:
    project = ElementTree.fromstring(text)
    name = project.findtext(".//{*}PackageId") or posixpath.basename(path).removesuffix(".csproj")
    yield Package("nuget", name, project.findtext(".//{*}PropertyGroup/{*}Version", ""), True)
    for each in project.iterfind(".//{*}PackageReference"):
        yield Package("nuget", each.get("Include", ""), each.get("Version", ""), False)
    for each in project.iterfind(".//{*}ProjectReference"):
        file = re.split(r"[\\/]", each.get("Include", ""))[-1]
        yield Package("nuget", file.removesuffix(".csproj"), "", False)


_Read = Callable[[str, str], Iterator[Package]]
_READERS: dict[str, _Read] = {
    r"pyproject\.toml|Pipfile": _pyproject,
    r"setup\.py": _setup_py,
    r"setup\.cfg": _setup_cfg,
    r"(?:[\w-]*requirements[\w.-]*|requirements/[\w.-]+)\.(?:txt|in)": _requirements_txt,
    r"package\.json": _package_json,
    r"go\.mod": _go_mod,
    r"Cargo\.toml": _cargo_toml,
    r"pom\.xml": _pom_xml,
    r"(?:build|settings)\.gradle(?:\.kts)?|libs\.versions\.toml": _gradle,
    r"[^/]+\.csproj": _csproj,
}
_NAMES = re.compile("|".join(f"(?:^|/)({names})$" for names in _READERS))


def _reader_of(path: str) -> _Read | None:
    found = _NAMES.search(path)
    return list(_READERS.values())[found.lastindex - 1] if found and found.lastindex else None
