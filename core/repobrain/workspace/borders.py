"""Where a reach crosses from one member into another: by package, by request, or by a name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from repobrain.analysis.routes.linker import Routing
from repobrain.ingest.differences import IMPORT, Side
from repobrain.model.ids import SymbolId, file_id, kind_of, path_of, split_key
from repobrain.model.project import Checkout
from repobrain.queries.change import signatures
from repobrain.queries.change.breaks import Break
from repobrain.queries.change.lost_keys import sought_key
from repobrain.queries.change.lost_names import Resolved, lost_names, naming_lines
from repobrain.queries.change.revisions import CallsAt
from repobrain.queries.change.verdict import Assessment
from repobrain.queries.reach.calls import CallGraph, is_resolved
from repobrain.queries.reach.impact import Trail
from repobrain.queries.reach.spellings import Sought, heirs_of
from repobrain.queries.reach.spread import MOST_DOUBT_TOLD
from repobrain.queries.reach.unseen_calls import is_called_unseen
from repobrain.queries.reader import Reader, Step
from repobrain.queries.texts import texts_of
from repobrain.text.names import is_compound
from repobrain.text.redaction import may_hold_secret
from repobrain.text.wording import listed
from repobrain.workspace.contracts import Contracts, Served, contract_of
from repobrain.workspace.foreign import Foreign
from repobrain.workspace.members import Members
from repobrain.workspace.uses import Use, links_of, use_of

# What a library's callback may be is guessed from its own callers, and another program passes
# other things. Where that one passes the library's own, it names them, and is entered there.
_LOCAL_GUESSES = ("name", "text", "inferred", "value", "argument")
_ALSO_CALLED_FROM = {"java": ".kt", "kt": ".java"}
_MOST_NAMES = 25
_EXPORTING = re.compile(r"\s*(?:export|pub use|__all__)\b|\s*[\w\"' ]+,\s*$")
# A topic, a queue or a variable, as one program spells it for another.
_KEY = re.compile(r"""["'`]([a-z]+(?:[._:-][a-z]+)+|[A-Z]+(?:_[A-Z]+)+)["'`]""")


@dataclass
class Border:
    """What enters one member from another, with the other's nodes under their foreign ids."""

    through: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    behind: dict[str, list[Step]] = field(default_factory=dict)  # as in `Start`
    breaks: list[Break] = field(default_factory=list)
    names: list[Sought] = field(default_factory=list)


class Front:
    """Where a reach stands in one member. `change` is given where it began with one."""

    def __init__(
        self, members: Members, trail: Trail, change: Assessment | None = None, *, is_first: bool
    ) -> None:
        self.reader, self.trail = trail.calls.reader, trail
        self._members, self._change, self._is_first = members, change, is_first
        self._foreign = Foreign(self.reader)

    def border_with(self, member: Checkout, contracts: Contracts) -> Border | None:
        """None if nothing crosses. The member's graph is opened only if something may."""
        use = use_of(member, self.reader.checkout)
        may_cross = use or self._routes or self._names(is_linked=False)
        if not may_cross or not (user := self._members.reader(member)):
            return None
        border = Border()
        if use:
            self._by_package(border, use, user)
        is_client = bool(self._routes) and self._by_requests(border, contracts, user)
        self._by_names(border, user, is_linked=bool(use) or is_client)
        if use and (border.behind or border.breaks):
            for sentence in use.other_versions():
                self._members.context.notify(sentence)
        return border if border.behind or border.breaks else None

    def _enter(self, border: Border, user: Reader, ids: Sequence[str]) -> bool:
        """At those of the nodes that were reached. No chain with a local guess goes on."""
        spread, rename = self.trail.spread, self._foreign
        chains = {i: spread.chain(i) for i in ids if i in spread.costs}
        chains = {i: c for i, c in chains.items() if not any(map(_is_local_guess, c))}
        rename.introduce([*chains, *(s.target for c in chains.values() for s in c)], user)
        border.behind |= {rename.id(i): [*map(rename.step, c)] for i, c in chains.items()}
        return bool(chains)

    def _by_package(self, border: Border, use: Use, user: Reader) -> None:
        calls, change = self.trail.calls, self._change
        edited = calls.overlay.definitions if change and isinstance(calls, CallsAt) else {}
        after = {path: change.change.sides.after.read(path) for path in edited if change}
        links = links_of(use, user, self.reader, after)
        border.steps += map(self._foreign.crossing, links)
        targets = {step.target for step in links}
        # A method that the language or a framework calls runs wherever its class is used.
        members = [i for i in self.trail.spread.costs if _class_of(i) in targets]
        members = [i for i in members if is_called_unseen(i, False, self.reader.conventions_of)]
        has_entered = self._enter(border, user, sorted({*targets, *members}))
        self._note_other_language(user)
        if change:
            border.breaks += self._broken(change, use, user, links)
        if has_entered or border.breaks:
            names = use.names
            what = f"the package {listed(names[:2], len(names))}" if names else "its submodule"
            border.through.append(what)

    def _note_other_language(self, user: Reader) -> None:
        reached = {path_of(i).rpartition(".")[2] for i in self.trail.spread.costs}
        others = tuple(_ALSO_CALLED_FROM[each] for each in reached & _ALSO_CALLED_FROM.keys())
        if others and any(file.endswith(others) for file in CallGraph(user).files()):
            self._members.note(
                f"The member {user.checkout.name} may use it from Java or Kotlin. Between "
                "members, calls from the one language into the other are not followed."
            )

    def _broken(
        self, assessed: Assessment, use: Use, user: Reader, links: Sequence[Step]
    ) -> Iterator[Break]:
        """By the checks that one repository gets, on the two as one graph."""
        rename, change = self._foreign, assessed.change
        edits = [rename.change(each) for each in change.definitions]
        rename.introduce(
            (i for each in change.definitions for i in (each.before, each.after)), user
        )
        sides, after = rename.sides(change.sides, user), self._joined(user, links)
        after.add(map(rename.step, self._inheritance(assessed, user)))
        found = [
            *signatures.misfits(after, edits, sides),
            *signatures.unfit_overrides(after, edits, sides),
            *signatures.unimplemented(after, edits, sides.after),
        ]
        if (earlier := self._files_before) is not None:
            was = links_of(use, user, self.reader, earlier)
            found += lost_names(self._joined(user, was), Resolved(after), edits, sides.after)
            gone = {each.before for each in change.definitions if each.before != each.after}
            for step in (s for s in set(was).difference(links) if s.target not in gone):
                found += self._unexported(rename.crossing(step), after, user, sides.after)
        yield from (each for each in found if each.step.source not in user.foreign)

    def _unexported(self, step: Step, after: CallsAt, user: Reader, side: Side) -> Iterator[Break]:
        """What still exists, and is no longer found under the name by which it is imported."""
        symbol, resolution = SymbolId.parse(step.target), Resolved(after)
        if symbol.key and "." not in symbol.key and is_resolved(step) and resolution.is_lost(step):
            own = step.target.replace(self._foreign.mark, "", 1)
            self._foreign.introduce([own], user)
            for line in naming_lines(step, resolution.lines_of(step, side), side):
                problem = "still uses it, and it is no longer exported"
                yield Break(step._replace(line=line), symbol.name, problem, True)

    def _joined(self, user: Reader, links: Sequence[Step]) -> CallsAt:
        calls = CallsAt(user)
        calls.add(map(self._foreign.crossing, links))
        return calls

    def _inheritance(self, assessed: Assessment, user: Reader) -> list[Step]:
        """The edges from the changed classes to their heirs here, which others may extend."""
        calls = self.trail.calls
        classes = {*calls.classes_of(each.after for each in assessed.change.definitions).values()}
        family = classes | heirs_of(calls, classes)
        self._foreign.introduce(family, user)
        return [s for steps in calls.users(family).values() for s in steps if s.type == "INHERITS"]

    @cached_property
    def _files_before(self) -> Mapping[str, bytes] | None:
        """Those that differ from the graph. None where no name can have been lost."""
        assert self._change
        change = self._change.change
        removed = (line for file in change.hunks for line in change.removed(file))
        has_losses = any(each.before not in ("", each.after) for each in change.definitions)
        if not has_losses and not any(IMPORT.match(x) or _EXPORTING.match(x) for x in removed):
            return None
        paths = self._change.revisions.earlier().overlay.definitions
        return {path: change.sides.before.read(path) for path in paths}

    @cached_property
    def _routes(self) -> list[str]:
        doubts = self.trail.spread.doubts
        reached = (i for i, doubt in doubts.items() if doubt <= MOST_DOUBT_TOLD)
        return [i for i in reached if kind_of(i) == "route" and i not in self.reader.foreign]

    def _by_requests(self, border: Border, contracts: Contracts, client: Reader) -> bool:
        """Returns whether it is a client at all, of any route."""
        server, routes = self.reader.checkout, set(self._routes)
        served = contracts.served_by(server, self._routing, client.checkout)
        lost = self._lost(contracts, client, served)
        steps = [each.step for each in (*served, *lost) if each.step.target in routes]
        border.steps += map(self._foreign.crossing, steps)
        for each in lost:
            problem, step = "still requests it, and its route is gone", each.step
            border.breaks.append(
                Break(self._foreign.crossing(step), each.match.route.name, problem, True)
            )
        self._foreign.introduce((each.step.target for each in lost), client)
        if self._enter(border, client, sorted({step.target for step in steps})) or lost:
            border.through.append("requests")
        return bool(served)

    @cached_property
    def _routing(self) -> Routing:
        laid_over = self._change.calls.overlay.routing if self._change else None
        return (
            laid_over
            or contract_of(self._members.reader(self.reader.checkout) or self.reader).routing
        )

    def _lost(self, contracts: Contracts, client: Reader, served: list[Served]) -> list[Served]:
        """The requests whose route the change takes away, with none as good in its place."""
        change = self._change
        if not change or not (gone := {i for i in change.damage.gone if kind_of(i) == "route"}):
            return []
        earlier = change.revisions.routing(change.revisions.earlier())
        ranks = {each.outgoing: each.match.rank[:2] for each in served}
        return [
            each
            for each in contracts.served_by(self.reader.checkout, earlier, client.checkout)
            if each.match.route.id in gone and ranks.get(each.outgoing, ()) < each.match.rank[:2]
        ]

    def _by_names(self, border: Border, member: Reader, *, is_linked: bool) -> None:
        texts, rename = texts_of(member), self._foreign
        for sought in self._names(is_linked=is_linked):
            if texts.may_spell(sought.name, derived=sought.derived):
                origin = rename.id(sought.origin)
                rename.introduce([sought.origin], member)
                border.names.append(sought._replace(origin=origin))
                border.behind.setdefault(origin, [])

    def _names(self, *, is_linked: bool) -> list[Sought]:
        """Columns, settings and topics mean the same everywhere, and code's names only to users."""
        if not self._is_first:
            return []
        start, change = self.trail.start, self._change
        own = [each for each in start.names if not each.is_key]
        if change:
            own = [each for each in own if each.origin in change.damage.gone]
        keys = list(start.names) if start.is_name else []
        keys += [each for each in own if is_linked or (each.derived and each.name.isupper())]
        return [s for s in (*keys, *self._lost_keys) if is_compound(s.name)][:_MOST_NAMES]

    @cached_property
    def _lost_keys(self) -> list[Sought]:
        """Those that the change takes out of a schema or a setting, or out of all its strings."""
        if not self._change:
            return []
        change, texts = self._change.change, self._change.spellings.texts
        found = list(filter(None, map(sought_key, self._change.damage.keys)))
        for file in change.hunks:
            for name in dict.fromkeys(_KEY.findall("\n".join(change.removed(file)))):
                if not may_hold_secret(name) and not any(texts.lines_spelling(name)):
                    found.append(Sought(name, file_id(file.path), is_key=True))
        return list({each.name: each for each in found}.values())


def _is_local_guess(step: Step) -> bool:
    return step.type == "DEFINES" or (step.how in _LOCAL_GUESSES and not is_resolved(step))


def _class_of(node_id: str) -> str:
    scope = split_key(node_id)[0]
    return str(SymbolId("class", path_of(node_id), scope)) if scope else ""
