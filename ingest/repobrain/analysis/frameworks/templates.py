"""The links, forms and routes' names in a page's template, whatever its engine."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from repobrain.analysis.frameworks.findings import template_of
from repobrain.analysis.frameworks.roles import verbs_in
from repobrain.analysis.routes.patterns import GAP
from repobrain.model.routes import Request, Slot, Template

EXTENSIONS = (
    *(".html", ".htm", ".jinja", ".jinja2", ".j2", ".erb", ".haml", ".slim", ".blade.php"),
    *(".twig", ".gohtml", ".tmpl", ".cshtml", ".razor"),
)
# By extension, with "" for any: what gives a route's URL by its name.
_NAMED = {
    "": r"""(?:\burl_for\(|\{%-?\s*url\s|\{\{-?\s*route\s|\basp-route=)\s*["']([\w.:-]+)["']""",
    ".blade.php": r"""\broute\(\s*["']([\w.:-]+)["']""",
    ".twig": r"""\b(?:path|url)\(\s*["']([\w.:-]+)["']""",
    **dict.fromkeys((".erb", ".haml", ".slim"), r"(?<![\w@:-])(\w+)_(?:path|url)\b(?![:=])"),
}
_CODE = r"\{\{.{0,300}?\}\}|\{%.{0,300}?%\}|<%.{0,300}?%>|\{!!.{0,300}?!!\}"
_ATTRIBUTE = re.compile(
    r"(?<![\w:.-])(href|action|formaction|hx-\w+|data-[\w-]*(?:url|href|action|endpoint))"
    rf"""=(["'])((?:{_CODE}|(?!\2).){{0,400}}+)\2"""
)
_HELPER = re.compile(r"""\{\{-?\s*[\w.]+[ (]\s*["'](/[^"']*)["'].*?\}\}""")  # given a path
_COMPUTED = re.compile(rf"{_CODE}|%[a-z]\b|@\(.*?\)|@[\w.]+")
_COMMENT = re.compile(
    r"\{#.{0,2000}?#\}|<!--.{0,2000}?-->|\{\{--.{0,2000}?--\}\}|<%#.{0,2000}?%>", re.DOTALL
)
_METHOD = re.compile(r"""method["']?\s*(?:=>|[=:])\s*["':]?(\w*)""")
_OVERRIDDEN = re.compile(r"@method\(|_method\b|method_field\(")
_TAG_START = re.compile(r"<(?:[a-zA-Z]|%=)")
_NEARBY = 400  # characters in which a tag's other attributes are looked for


def is_template(path: str) -> bool:
    return path.endswith(EXTENSIONS)


def requests_in(path: str, source: str, text: str) -> list[Request]:
    """`source` is the file's id."""
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    breaks = [found.start() for found in re.finditer("\n", text)]
    requests: dict[tuple[str, Template], Request] = {}
    for at, target in sorted(_targets(path, text), key=lambda each: each[0]):
        method, line = _method(text, at), bisect_right(breaks, at) + 1
        requests.setdefault((method, target), Request(source, "http", method, target, line))
    return list(requests.values())


def _targets(path: str, text: str) -> Iterator[tuple[int, Template]]:
    for extension, pattern in _NAMED.items():
        for found in re.finditer(pattern, text) if path.endswith(extension) else ():
            yield found.start(), (Slot("route", found[1]),)
    for found in _ATTRIBUTE.finditer(text):
        url = _COMPUTED.sub(GAP, _HELPER.sub(r"\1", found[3])).removeprefix("~")
        url = re.split("[?#]", url)[0]
        if re.match(f"{GAP}?/(?!/)", url) and (url == "/" or url.strip(f"/{GAP}")):
            yield found.start(3), template_of(url)


def _method(text: str, at: int) -> str:
    """By the tag or the helper's call that the URL stands in; "" if that does not tell."""
    before = text[max(at - _NEARBY, 0) : at]
    starts = [found.start() for found in _TAG_START.finditer(before)]
    tags = [start for start in starts if ">" not in _COMPUTED.sub("", before[start:])]
    before = before[tags[0] :] if tags else before.rpartition("\n")[2]
    after = text[at : at + _NEARBY]
    tag = before + re.split(">" if tags else "\n", _COMPUTED.sub("", after).replace("=>", ":"))[0]
    attribute = [None, *re.findall(r"""([\w-]+)=["']""", before)][-1] or ""
    if attribute.startswith("hx-"):
        return "".join(verbs_in([attribute[3:]]))
    if attribute.startswith("data-") or attribute == "formaction":
        return ""
    if attribute == "action" and _OVERRIDDEN.search(after.partition("</form")[0]):
        return ""
    if method := _METHOD.search(tag):
        return "".join(verbs_in([method[1]]))
    if attribute in ("href", "action", "src") or "link_to" in before:
        return "GET"
    return "POST" if "button_to" in before else ""
