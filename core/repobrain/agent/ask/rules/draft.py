"""An answer as it is written, with a citation for everything that it names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from repobrain.agent.ask.evidence import Evidence
from repobrain.model.kinds import CODE_KINDS
from repobrain.model.results.ask import Citation
from repobrain.model.results.common import BriefNode
from repobrain.text.wording import listed, shortened

_LONGEST_ANSWER = 2300
_LONGEST_TITLE = 110


def title_of(change: BriefNode) -> str:
    """A pull request's or an issue's title, or a commit's subject."""
    return change.get("title") or str(change.get("subject") or "")


class Draft:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.truncated = False
        self.unsure = False  # it offers leads, and no answer
        self._paragraphs: list[str] = []
        self._cited: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._paragraphs)

    def say(self, opening: str, points: Sequence[str] = ()) -> None:
        paragraph = "\n".join([opening, *(f"- {point}" for point in points)])
        if paragraph not in self._paragraphs:
            self._paragraphs.append(paragraph)

    def doubt(self, opening: str = "Nothing matches that well, so these are only leads.") -> None:
        self.unsure = True
        self._paragraphs.insert(0, opening)

    def has_cited(self, node_id: str) -> bool:
        return node_id in self._cited

    def cite(self, node: BriefNode, text: str = "") -> str:
        if node["id"] == "folder:.":
            return "the project"
        text = text or (node["path"] if node["kind"] == "file" else "")
        is_code = node["kind"] in (*CODE_KINDS, "folder")
        text = text or (f"commit {node['label']}" if node["kind"] == "commit" else node["label"])
        if node["kind"] != "memory":
            self.evidence.nodes.setdefault(node["id"], node)
        self._cited.setdefault(node["id"], text)
        return f"`{text}`" if is_code else text

    def located(self, node: BriefNode, line: int | None = None) -> str:
        line = line or node.get("line")
        if node["kind"] == "file":
            return self.cite(node) + (f" (line {line})" if line else "")
        return self.cite(node) + (f" ({node['path']}:{line})" if line else "")

    def titled(self, change: BriefNode) -> str:
        title = shortened(title_of(change), _LONGEST_TITLE)
        return self.cite(change) + (f' "{title}"' if title else "")

    def person(self, name: str) -> str:
        people = (n for n in self.evidence.nodes.values() if n["kind"] == "person")
        found = next((person for person in people if person["label"] == name), None)
        return self.cite(found) if found else name

    def several(self, nodes: Sequence[BriefNode], most: int, total: int = 0) -> str:
        shown = nodes[:most]
        uses = Counter(node["label"] for node in shown)
        names = [self.located(n) if uses[n["label"]] > 1 else self.cite(n) for n in shown]
        return listed(names, total or len(nodes))

    def finish(self) -> tuple[str, list[Citation]]:
        """The text and its citations. Where it is too long, the longest lists lose points."""
        paragraphs = [paragraph.split("\n") for paragraph in self._paragraphs]
        while sum(len(line) + 2 for lines in paragraphs for line in lines) > _LONGEST_ANSWER:
            longest = max(paragraphs, key=len)
            if len(longest) <= 2 and len(paragraphs) == 1:
                break
            longest.pop() if len(longest) > 2 else paragraphs.pop()
            self.truncated = True
        text = "\n\n".join("\n".join(lines) for lines in paragraphs)
        if self.truncated:
            text += "\n\n(Cut for length. Ask about one thing at a time for more.)"
        kept = sorted((at, i, t) for i, t in self._cited.items() if (at := text.find(t)) >= 0)
        return text, [self.evidence.citation(node_id, words) for _, node_id, words in kept]
