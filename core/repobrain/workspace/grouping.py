"""Making, listing and dissolving workspaces. Only `ingest` and `workspace add` ever group."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from repobrain.graph import names
from repobrain.graph.context import Context
from repobrain.graph.workspaces import Workspaces
from repobrain.model.errors import RepoBrainError, UsageError
from repobrain.model.ports import Progress
from repobrain.model.project import Workspace
from repobrain.model.results.ingest import ShownMember
from repobrain.model.results.workspaces import ShownWorkspace, WorkspaceList
from repobrain.text.wording import counted
from repobrain.workspace.members import Members
from repobrain.workspace.uses import links_of, use_of


def add(context: Context, name: str, roots: Sequence[Path]) -> Workspace:
    """To the workspace of that name, which is made if there is none."""
    if not name.strip() or not name.isprintable():
        raise UsageError("A workspace needs a name that can be printed.")
    with (store := Workspaces(context.database)).changing():
        known = _named(store, name) or store.new(name.strip(), _projects(context, roots))
        return _save(context, known, [*known.roots, *roots])


def group(context: Context, place: Path, roots: Sequence[Path]) -> Workspace:
    """The clones in a folder, or a checkout and its submodules, which `roots` then starts with."""
    folder = None if place in roots else place
    with (store := Workspaces(context.database)).changing():
        others = store.all()
        same = (w for w in others if (w.folder == folder if folder else _is_parents(w, place)))
        known = next(same, None) or replace(
            store.new(_free_name(place, others), _projects(context, roots)), folder=folder
        )
        added = [root for root in known.roots if not root.is_relative_to(place)]
        grouped = _save(context, known, [*roots, *added])
    plain = next((c for c in context.catalog.checkouts() if c.root == folder), None)
    if plain and (held := _memories(context, plain.project)):
        context.notify(
            f"This folder had {counted(held, 'memory', 'memories')} of its own, which its members "
            f"do not see: `repobrain memory list --repo {plain.id}`."
        )
    return grouped


def link(context: Context, workspace: Workspace, progress: Progress) -> list[str]:
    """Work out the members' links now, so that no question waits for that. Returns blind spots."""
    members = Members(context, [workspace])
    pairs = ((user, library) for user in members.all for library in members.besides(user))
    uses = [use for pair in pairs if (use := use_of(*pair))]
    for done, use in enumerate(uses, 1):
        with members.reading(use.pair.user):
            user, library = map(members.reader, use.pair[:2])
            if user and library:
                links_of(use, user, library)
        progress.step("Linking members", done, len(uses))
    return members.blind_spots


def remove(context: Context, name: str, repos: Sequence[str]) -> WorkspaceList:
    """Those members, or all. Their graphs stay, and so do the workspace's memories."""
    with (store := Workspaces(context.database)).changing():
        if not (known := _named(store, name)):
            listed = ", ".join(each.name for each in store.all() if each.roots) or "none"
            raise RepoBrainError(f"No workspace is named {name}.", f"There are: {listed}.")
        leaving = {_member(context, known, repo) for repo in repos} or set(known.roots)
        left = _save(context, known, [root for root in known.roots if root not in leaving])
    if not left.roots and (held := _memories(context, left.memory)):
        context.notify(
            f"Kept {counted(held, 'memory', 'memories')}: `repobrain memory list --repo {left.id}`."
        )
    return listing(context)


def listing(context: Context) -> WorkspaceList:
    found = [shown(context, each) for each in Workspaces(context.database).all()]
    return {"workspaces": [each for each in found if each["members"] or each["memories"]]}


def shown(context: Context, workspace: Workspace) -> ShownWorkspace:
    known = {checkout.root: checkout for checkout in context.catalog.checkouts()}
    members: list[ShownMember] = []
    for root in workspace.roots:
        checkout = known.get(root)
        state = "ingested" if checkout and checkout.ingested_at else "not ingested"
        members.append(
            {
                "repo": checkout.name if checkout else root.name,
                "folder": str(root),
                "state": state if root.is_dir() else "missing",
            }
        )
    return {
        "id": workspace.id,
        "name": workspace.name,
        "folder": str(workspace.folder) if workspace.folder else None,
        "members": members,
        "memories": _memories(context, workspace.memory),
    }


def _named(store: Workspaces, name: str) -> Workspace | None:
    return next((each for each in store.all() if each.name.lower() == name.strip().lower()), None)


def _is_parents(workspace: Workspace, parent: Path) -> bool:
    """Whether it was made of a checkout's submodules, and not by hand with that checkout first."""
    inner = (root.is_relative_to(parent) for root in workspace.roots[1:2])
    return workspace.roots[:1] == (parent,) and any(inner)


def _free_name(place: Path, others: Sequence[Workspace]) -> str:
    """Two clients' folders may both be called `code`, and must not become one workspace."""
    taken = {each.name.lower() for each in others}
    longer = f"{place.parent.name}-{place.name}"
    tries = (f"{longer}-{number}" for number in count(2))
    return next(
        name
        for names in ([place.name, longer], tries)
        for name in names
        if name.lower() not in taken
    )


def _member(context: Context, workspace: Workspace, repo: str) -> Path:
    """It may be gone, and so is not looked up as a project."""
    place = (context.folder / Path(repo).expanduser()).resolve()
    for root, member in zip(workspace.roots, shown(context, workspace)["members"], strict=True):
        spellings = (member["repo"], member["repo"].rpartition("/")[2], root.name)
        if root == place or repo.lower() in map(str.lower, spellings):
            return root
    raise RepoBrainError(
        f"{workspace.name} has no member {repo}.", "See `repobrain workspace list`."
    )


def _save(context: Context, workspace: Workspace, roots: Sequence[Path]) -> Workspace:
    saved = replace(workspace, roots=tuple(dict.fromkeys(roots)))
    Workspaces(context.database).save(saved, _projects(context, saved.roots))
    return saved


def _projects(context: Context, roots: Sequence[Path]) -> set[str]:
    return {each.project for each in context.catalog.checkouts() if each.root in roots}


def _memories(context: Context, key: str) -> int:
    return context.database.graph(names.memory_graph(key)).count("Memory")
