"""Checks of call resolution, for any language.

A comment `#>` or `//>` lists the functions that the next line calls, by their keys. A `?` marks a
MAY_CALL, and `PATH::` says which file is meant. An empty list means that it calls nothing. Lines
without a comment are not checked. A function links to another once, on the first line that does.
"""

import re
import sqlite3

from hypothesis import strategies as st

from repobrain.analysis.languages import language_of
from repobrain.model.code import HOW, SourceUpdate
from repobrain.model.ids import file_id, symbol_id
from tests.support.repos import split_files

EXPECTATION = re.compile(r"\s*(?:#|//)>(.*)")


class Resolver:
    """One language's links for a project, kept up to date as an ingest does."""

    def __init__(self, language, workers=1):
        self.language, self.workers = language, workers
        self.store = sqlite3.connect(":memory:")
        self.files, self.parsed, self.by_file, self.routes = {}, {}, {}, {}

    def update(self, files):
        """Takes all of the project's files, and gives all of its links."""
        language = self.language
        code = {path: text for path, text in files.items() if language_of(path) is language}
        changed = [path for path, text in code.items() if self.files.get(path) != text]
        removed = self.files.keys() - code.keys()
        self.files = code
        self.parsed |= {path: language.parse(path, code[path].encode()) for path in changed}
        config = {path: text.encode() for path, text in files.items() if language.is_config(path)}
        facts = {path: self.parsed[path].facts for path in changed}
        said = {}
        self.reported = language.resolve(
            SourceUpdate(
                facts, removed, config, self.store, self.workers, report_routes=said.__setitem__
            )
        )
        routes = self.routes | dict.fromkeys([*self.reported, *removed], ()) | said
        self.routes = {path: found for path, found in routes.items() if found}
        assert self.reported.keys() >= set(changed)
        self.by_file = {
            p: found for p, found in (self.by_file | self.reported).items() if p in code
        }
        links = sorted(link for found in self.by_file.values() for link in found)
        nodes = {file_id(path) for path in code}
        nodes |= {symbol_id(d.kind, p, d.key) for p in code for d in self.parsed[p].definitions}
        assert all(link.source in nodes and link.target in nodes for link in links)
        assert all(link.how in HOW for link in links)
        assert len({link[:3] for link in links}) == len(links)
        return links


def links_of(project):
    files = split_files(project) if isinstance(project, str) else project
    return Resolver(next(filter(None, map(language_of, files)))).update(files)


def check_calls(project):
    files = split_files(project)
    calls = [link for link in links_of(files) if link.type in ("CALLS", "MAY_CALL")]
    checked, faults = 0, []
    for path, text in files.items():
        lines = text.split("\n")
        for number, line in enumerate(lines, 1):
            if not (comment := EXPECTATION.match(line)):
                continue
            checked += 1
            wanted = sorted(comment[1].split())
            here = [
                link
                for link in calls
                if link.line == number + 1 and link.source.split(":")[1] == path
            ]
            found = sorted(_spelling(link, wanted) for link in here)
            if found != wanted:
                faults.append(f"{path}:{number + 1} {lines[number].strip()}: {found} != {wanted}")
    assert checked
    assert not faults, "\n".join(faults)


def check_updates(language, files, edits):
    """After each edit, in which None deletes a file, the links are those of a clean build."""
    project = Resolver(language)
    project.update(files)
    for edit in edits:
        files = {path: text for path, text in (files | edit).items() if text is not None}
        clean = Resolver(language)
        assert project.update(files) == clean.update(files)
        assert project.routes == clean.routes


def check_damage(language, intact, alphabet, data):
    """The same, after stretches of the files are overwritten from the alphabet."""
    project, files = Resolver(language), dict(intact)
    project.update(files)
    for _ in range(3):
        path = data.draw(st.sampled_from(sorted(files)))
        start = data.draw(st.integers(0, len(files[path])))
        filler = data.draw(st.text(alphabet, max_size=3))
        end = start + data.draw(st.integers(0, 80))
        files[path] = files[path][:start] + filler + files[path][end:]
        links = project.update(files)
    clean = Resolver(language)
    assert links == clean.update(files)
    assert project.routes == clean.routes


def _spelling(link, wanted):
    mark, place = "?" if link.type == "MAY_CALL" else "", link.target.partition(":")[2]
    return mark + (place if mark + place in wanted else place.rpartition("::")[2])
