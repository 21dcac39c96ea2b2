"""Finding the functions, files, PRs and people that a memory names or is given."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from repobrain.analysis.fingerprints import Fingerprint
from repobrain.memory.records import Subject
from repobrain.memory.staleness import Code
from repobrain.model.errors import TargetError
from repobrain.model.ids import (
    SymbolId,
    commit_id,
    file_id,
    issue_id,
    name_id,
    path_of,
    person_id,
    pr_id,
)
from repobrain.model.kinds import CODE_KINDS, LESSER_KINDS, SYMBOL_LABELS
from repobrain.system import git
from repobrain.text.names import is_compound
from repobrain.text.targets import Spelling, named, parse
from repobrain.text.wording import listed

_MOST_NAMED = 12
_MENTION = re.compile(
    r"""`(?P<quoted>[^`\s]{1,200})`
    |(?i:\b(?P<issue>issue\ )|\b(?P<pr>pr\ |(?:pull|merge)\ request\ ))?
     (?<![\w/&])(?P<mark>\#\d{1,9}\b|@[A-Za-z0-9][\w-]*)
    |(?<![\w/@#.:-])(?P<bare>[\w.][\w./:-]*\w/?)(?P<called>\(|\ (?:function|method|class)\b)?""",
    re.VERBOSE,
)
_LOOKS_LIKE_CODE = re.compile(r"[_/.]|::|[a-z][A-Z]|^(?=.*\d)[0-9a-f]{7,40}$")
_BEHAVES = re.compile(r"(?:^|[.;] )([a-z]\w+) (?:returns|raises|throws|calls|takes|accepts|must)\b")
_KIND_OF_ID = re.compile(rf"^(?:{'|'.join(CODE_KINDS)}|folder|commit):(?!:)", re.IGNORECASE)
_FULL_NAME = re.compile(r"(?=\b([A-Z]\w+ [A-Z][\w'-]+))")


def given(code: Code, target: str, folder: Path) -> Subject:
    """What a TARGET names. Raises TargetError if that is nothing, or several things."""
    target = _KIND_OF_ID.sub("", parse(target).text)
    found = _resolve(code, target, folder, thorough=True) if target and "\0" not in target else []
    are_fields = all(SymbolId.parse(subject.id).kind == "variable" for subject in found)
    if are_fields and len(found) != 1 and (name := _spelled(code, target.removeprefix("name:"))):
        found = [name]
    if len(found) > 1:
        names = [SymbolId.parse(subject.id).address for subject in found]
        raise TargetError(
            f"{target} is ambiguous: it could be {listed(names[:10], len(names))}.",
            "Give one of these. Nothing was stored.",
        )
    if not found:
        rows = code.graph.read("MATCH (n:Function) RETURN DISTINCT n.name AS name")
        near = get_close_matches(target[:200], [*(row["name"] for row in rows), *code.files], 3)
        raise TargetError(
            f"Nothing in this repository is named {target}. Nothing was stored.",
            f"Did you mean {' or '.join(near)}?" if near else "Give a name, PATH or PATH::NAME.",
        )
    return found[0].but(given=True)


def _spelled(code: Code, name: str) -> Subject | None:
    """A name that files spell and no one definition has, such as a column or a setting."""
    is_name = re.fullmatch(r"\w[\w.-]{1,199}", name) and is_compound(name)
    for each in dict.fromkeys((name, name.rpartition(".")[2])) if is_name else ():
        if is_compound(each) and code.spells(each):
            return Subject(id=name_id(each), name=each)
    return None


def named_in(code: Code, text: str, folder: Path) -> list[Subject]:
    """Only what a word plainly and uniquely names."""
    mentions = list(dict.fromkeys(_mentions(text)))[:_MOST_NAMED]
    choices = [_resolve(code, mention, folder, kind=kind) for mention, kind in mentions]
    files = {s.id for choice in choices if len(choice) == 1 for s in choice}
    # In "`f` in a.py" the file says which `f`, and its other edits do not matter.
    narrowed = ([s for s in c if file_id(path_of(s.id)) in files] or c for c in choices)
    found = [choice[0] for choice in narrowed if len(choice) == 1]
    holders = {file_id(path_of(subject.id)) for subject in found if SymbolId.parse(subject.id).key}
    found = [subject for subject in found if subject.id not in holders]
    if names := _FULL_NAME.findall(text)[:_MOST_NAMED]:
        found += _people(code, names)
    return found


def refreshed(code: Code, subject: Subject) -> Iterator[Subject]:
    """The subject as it is now, unless it is gone."""
    for part in code.restated(subject):
        state, now, _ = code.look(part)
        if now:
            yield _seen(code, now).but(given=subject.given)
        elif state != "deleted":
            yield part


def _mentions(text: str) -> Iterator[tuple[str, str]]:
    """Each word, and whether it is said to be an "issue" or a "pr"."""
    for match in _MENTION.finditer(text):
        word = match["quoted"] or match["mark"] or match["bare"]
        if "://" not in word and (
            not match["bare"] or match["called"] or _LOOKS_LIKE_CODE.search(word)
        ):
            yield word.partition("(")[0], "issue" if match["issue"] else "pr" if match["pr"] else ""
    yield from ((word, "") for word in _BEHAVES.findall(text))


def _resolve(
    code: Code, target: str, folder: Path, *, thorough: bool = False, kind: str = ""
) -> list[Subject]:
    typed = parse(target)
    if target.startswith("#") and typed.number:
        return [_numbered(code, typed.number, kind)]
    if target.startswith("@") and len(target) > 1:
        unknown = [Subject(id=person_id(target[1:].lower()), name=target)] if thorough else []
        return _people(code, [target[1:]]) or unknown
    if found := _in_files(code, typed, folder, thorough) or _by_name(code, typed.text):
        return found
    # In prose, six such letters are more often a word or a colour.
    is_sha = typed.sha and (thorough or len(typed.sha) > 6)
    if is_sha and (sha := git.commit_named(code.root, typed.sha)):
        return [Subject(id=commit_id(sha), name=sha[:8])]
    if thorough and typed.number and not target.isdigit():
        return [_numbered(code, typed.number, typed.number_kind)]
    return _people(code, [target]) if thorough else []


def _numbered(code: Code, number: int, kind: str) -> Subject:
    """A pull request, unless the text or the graph says that it is an issue."""
    query = "MATCH (n:Issue {id: $id}) RETURN n.id"
    is_issue = kind == "issue" if kind else bool(code.graph.read(query, id=issue_id(number)))
    return Subject(id=issue_id(number) if is_issue else pr_id(number), name=f"#{number}")


def _in_files(code: Code, typed: Spelling, folder: Path, thorough: bool) -> list[Subject]:
    name, line = typed.path.replace("\\", "/"), typed.line
    places = (
        (os.path.relpath(base / name, code.root) for base in (folder, code.root)) if name else ()
    )
    paths = [p for p in places if not p.startswith("..") and os.path.exists(code.root / p)][:1]
    if not paths and re.search(r"\w\.[a-z]{1,5}$", name):
        paths = [path for path in code.files if path.endswith(f"/{name}")][:20]
    found = []
    for path in paths:
        if os.path.isdir(code.root / path):
            if not typed.name and (thorough or "/" in name):
                found.append(Subject(id=f"folder:{path}", name=f"{path}/"))
        elif typed.name:
            found += _seen_once(code, named(typed.name, code.prints(path), in_file=True))
        else:
            around = (
                [p for p in code.prints(path) if p.first_line <= line <= p.end_line] if line else []
            )
            found += _seen_once(code, around[-1:] or code.prints(path, "file"))
    return found


def _by_name(code: Code, target: str) -> list[Subject]:
    name = target.rpartition(".")[2]
    if not name.isidentifier():
        return []
    paths = [
        row["path"]
        for label in SYMBOL_LABELS
        for row in code.graph.read(
            f"MATCH (n:{label} {{name: $name}}) RETURN DISTINCT n.path AS path "
            "ORDER BY path LIMIT 40",
            name=name,
        )
    ]
    found = named(target, [p for path in dict.fromkeys(paths) for p in code.prints(path)])
    found = found or named(target, [p for path in code.files_with(name) for p in code.prints(path)])
    found = [p for p in found if SymbolId.parse(p.id).kind not in LESSER_KINDS] or found
    outside_tests = [
        p for p in found if not re.search(r"\btests?\b|_test\b|\btest_", path_of(p.id))
    ]
    return _seen_once(code, outside_tests or found)


def _seen_once(code: Code, found: Sequence[Fingerprint]) -> list[Subject]:
    """A property's setter goes by its getter, unless it was named itself."""
    return [_seen(code, p) for p in [p for p in found if p.key == p.local] or found]


def _people(code: Code, names: list[str]) -> list[Subject]:
    rows = code.graph.read(
        "MATCH (p:Person) WHERE toLower(p.name) IN $names OR toLower(p.login) IN $names "
        "OR p.id IN $names "
        "RETURN p.id AS id, p.name AS name ORDER BY id",
        names=[name.lower() for name in names],
    )
    return [Subject(id=row["id"], name=row["name"]) for row in rows]


def _seen(code: Code, found: Fingerprint) -> Subject:
    return Subject(
        id=found.id,
        name=found.qname,
        hash=found.hash,
        body_hash=found.body_hash,
        exact=found.exact,
        algorithm=found.algorithm,
        commit=code.head,
        at=time.time(),
    )
