"""The places that spell a name where no edge explains it, by file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from repobrain.model.results.common import Node
from repobrain.model.results.questions import Impact, TextMatch
from repobrain.present.sections import Columns, Paragraph, Row, Section
from repobrain.present.spans import Span, aside
from repobrain.text.wording import counted, listed

BY_ALL = "--all shows them"  # the rows that are left out
_LINES_SHOWN = 8
_NAMES_SHOWN = 2
_PLACES_SHOWN = 3
_FEW_FILES = 8
_FILES_OF_DATA = 6
_MANY_LINES = 24
_FOLDERS_SHOWN = 5
_RUNS = ("code", "data")  # the roles of text that a change can break


def lines_in(node: Node, line: int | None = None) -> Span:
    """PATH:3,8, with every line on which it spells the name."""
    lines = node.get("spelled_on") or list(filter(None, [line or node.get("line")]))
    return _place(node["path"], lines)


def spelled_sections(result: Impact) -> Iterator[Section]:
    totals, is_screen = result["totals"], result.get("detail", "screen") == "screen"
    broken = {(each["path"], each["line"]) for each in result.get("broken", ())}
    by_file: dict[str, list[TextMatch]] = {}
    told = set()
    for match in result["text_matches"]:
        is_told = broken.issuperset((match["path"], line) for line in match["spelled_on"])
        if is_told:
            told.add(match["path"])
        # Of a change, the screen has room only for what it can break.
        elif result["target"] or not is_screen or match["role"] in _RUNS:
            by_file.setdefault(match["path"], []).append(match)
    asked = result["target"].get("name", "") if result["target"] else ""
    rows = [_file(matches, asked, whole=not is_screen) for matches in by_file.values()]
    if is_screen and len(by_file) > _FEW_FILES:
        rows = [*_by_folder(by_file)]
    remark = counted(totals["text_files"], "file")
    if totals["ruled_out"] and result["target"]:
        remark += f"; it means something else at {_first_places(result)}"
    is_name = bool(result["target"] and result["target"]["kind"] == "name")
    unlisted = totals["text_files"] - len(by_file) - len(told - by_file.keys())
    total = len(rows) + unlisted
    title, rank, step = ("Spelled in", 0.5, 0.3) if is_name else ("Also spelled in", 1.2, 0.5)
    yield Section(title, rows, aside(remark), total, more=BY_ALL, rank=rank, step=step)
    yield Section("", [*_folders(result)], rank=0.6)
    if result.get("detail") == "all":
        others = [
            Columns([_place(o["path"], [o["line"]]), o["means"]]) for o in result["ruled_out"]
        ]
        yield Section("Known to mean something else", others)


def _first_places(result: Impact) -> str:
    places = [f"{each['path']}:{each['line']}" for each in result["ruled_out"][:_PLACES_SHOWN]]
    return listed(places, result["totals"]["ruled_out"])


def _file(matches: Sequence[TextMatch], asked: str, *, whole: bool) -> Row:
    lines = sorted({line for match in matches for line in match["spelled_on"]})
    inside = list(dict.fromkeys(match["label"] for match in matches if match["kind"] != "file"))
    words = list(dict.fromkeys(match["word"] for match in matches if match["word"] != asked))
    most = len(lines) if whole else _NAMES_SHOWN
    facts = [f"as {listed(words[:most], len(words))}"] if words else []
    facts += [f"in {listed(inside[:most], len(inside))}"] if inside else []
    role = matches[0]["role"]
    facts += [f"({role})"] if role in ("comment", "generated") else []
    # No columns, since aligning long paths would spend the screen on spaces.
    return Paragraph([_place(matches[0]["path"], lines, whole=whole), "  ", aside(" ".join(facts))])


def _by_folder(by_file: Mapping[str, Sequence[TextMatch]]) -> Iterator[Row]:
    """Many files, each folder's on one line. Where these are not code, they are only counted."""
    folders: dict[str, list[str]] = {}
    for path in by_file:
        folders.setdefault(path[: path.rfind("/") + 1], []).append(path)
    for folder, paths in folders.items():
        places_in_it = sum(len(match["spelled_on"]) for p in paths for match in by_file[p])
        is_crowded = len(paths) > _FILES_OF_DATA or (len(paths) > 2 and places_in_it > _MANY_LINES)
        if is_crowded and all(by_file[p][0]["role"] != "code" for p in paths):
            yield Paragraph([Span(folder or "./", "place"), f" {counted(len(paths), 'file')}"])
            continue
        lines = ({n for match in by_file[path] for n in match["spelled_on"]} for path in paths)
        places = (
            _place(p.removeprefix(folder), sorted(own)).text
            for p, own in zip(paths, lines, strict=True)
        )
        yield Paragraph(folder + (" " if len(paths) > 1 else "") + " ".join(places))


def _folders(result: Impact) -> Iterator[Row]:
    for word in dict.fromkeys(each["word"] for each in result["text_by_folder"]):
        own = [each for each in result["text_by_folder"] if each["word"] == word]
        counts = [f"{each['folder']}/ ({each['files']:,})" for each in own[:_FOLDERS_SHOWN]]
        yield Paragraph(f"Files that spell {word}: {listed(counts, len(own))}.")


def _place(path: str, lines: Sequence[int], *, whole: bool = False) -> Span:
    shown = lines if whole else lines[:_LINES_SHOWN]
    numbers = ",".join(map(str, shown)) + (",…" if len(lines) > len(shown) else "")
    return Span(f"{path}:{numbers}" if lines else path, "place")
