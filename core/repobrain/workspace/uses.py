"""Which members use which as a library, and the links from the one's code into the other's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from repobrain.analysis.languages import LANGUAGES
from repobrain.ingest.joined import Pair, links_between
from repobrain.model.project import Checkout
from repobrain.queries.reader import Reader, Step
from repobrain.queries.snapshot import small
from repobrain.system import git
from repobrain.workspace import packages
from repobrain.workspace.members import packages_of
from repobrain.workspace.packages import Package
from repobrain.workspace.versions import admits


class Use(NamedTuple):
    pair: Pair
    packages: list[tuple[Package, Package]]  # as the user asks for each, and as it is offered

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(offered.name for _, offered in self.packages))

    def other_versions(self) -> Iterator[str]:
        """A sentence, if the user is built with another version than the one checked out."""
        user, library, _ = self.pair
        # A manifest may name it again, with the oldest version that its tests run against.
        first = {offered.key: (wanted, offered) for wanted, offered in reversed(self.packages)}
        for wanted, offered in first.values():
            version = offered.version
            if wanted.ecosystem == "go" and wanted.version:  # a module's version is its tag
                version = git.ask(library.root, "describe", "--tags", "--always")
                is_pinned = library.commit.startswith(wanted.version.rpartition("-")[2])
                is_admitted = is_pinned or version.endswith(wanted.version)
            else:
                is_admitted = admits(wanted.ecosystem, wanted.version, version)
            if not is_admitted:
                yield (
                    f"{user.name} asks for {offered.name} {wanted.version}, and {version} is "
                    "checked out. It meets this code only once it upgrades."
                )
                return


def use_of(user: Checkout, library: Checkout) -> Use | None:
    own = packages_of(user)
    offered = {each.key: each for each in packages_of(library) if each.is_offered}
    for key in (each.key for each in own if each.is_offered):
        offered.pop(key, None)
    needed = [(each, offered[each.key]) for each in own if each.key in offered]
    languages = {name for each, _ in needed for name in packages.LANGUAGES[each.ecosystem]}
    if library.root.is_relative_to(user.root):  # a submodule may be imported by its path
        languages = {language.name for language in LANGUAGES}
    return Use(Pair(user, library, frozenset(languages)), needed) if languages else None


@small
def _links(reader: Reader, earlier: object) -> dict[tuple[Pair, str], list[Step]]:
    """A user's links into each library, by that one's generation."""
    return {}


def links_of(
    use: Use, user: Reader, library: Reader, other: Mapping[str, bytes] | None = None
) -> list[Step]:
    """Each end has its id in its own graph. `other` is as for `links_between`."""
    known, key = _links(user), (use.pair, library.meta.generation)
    if not other and key in known:
        return known[key]
    links = links_between(user.home, use.pair, (user.meta.generation, key[1]), other)
    steps = [Step(each.source, each.type, each.target, each.how, each.line) for each in links]
    if not other:
        for outdated in [each for each in known if each[0].library.id == use.pair.library.id]:
            known.pop(outdated, None)
        known[key] = steps
    return steps
