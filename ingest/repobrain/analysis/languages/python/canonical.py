"""Source text as statements in a form that no formatter changes.

History needs this for every old version of every file, so it works on the text alone: several
times quicker than a parse, and indifferent to Python 2 and to syntax errors.

In that form a string is `"`, with its contents kept aside, a keyword stands between backticks,
and there is no white space, no comment, no trailing comma and no redundant parenthesis.
"""

from __future__ import annotations

import re
from typing import Final

# Indentation, first line, last line, code, the contents of its strings.
Statement = tuple[int, int, int, str, str]


def _string_pattern(q: str) -> str:
    """A string that is never closed runs to the end of its line, or of the file.

    No group repeats possessively, since Python gets that wrong before 3.11.5.
    """
    triple = rf"{q}{q}[^{q}\\]*+(?:(?:\\.|{q}(?!{q}{q}))[^{q}\\]*+)*(?:{q}{q}{q})?"
    # Since Python 3.12, an f-string's fields may hold its own kind of quote.
    formatted = rf"(?<=[fF]{q})(?>(?:[^{q}\\\n{{]+|\\.|\{{\{{|\{{[^{{}}\n]{{0,200}}\}}|\{{)*){q}"
    plain = rf"[^{q}\\\n]*+(?:\\.[^{q}\\\n]*+)*{q}?"
    return f"{q}(?:{triple}|{formatted}|{plain})"


STRING_OR_COMMENT: Final = "|".join((_string_pattern('"'), _string_pattern("'"), r"#[^\n]*"))

_STRING_OR_COMMENT: Final = re.compile(f"({STRING_OR_COMMENT})", re.DOTALL)
_PREFIX: Final = re.compile(r"(?<!\w)[rRbBuUfFtT]{1,2}\Z")
_ESCAPE: Final = re.compile(r"\\(.)", re.DOTALL)
_UNESCAPED: Final = {"'": "'", '"': '"', "\n": ""}
_FIELD: Final = re.compile(r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}")
_KEYWORD: Final = re.compile(
    r"\b(a(?:nd|s(?:sert|ync)?|wait)|class|de[fl]|e(?:lif|lse|xcept)|f(?:inally|or|rom)|global"
    r"|i(?:[fns]|mport)|lambda|no(?:nlocal|t)|or|r(?:aise|eturn)|try|w(?:hile|ith)|yield)\b"
)
_ASCII_KEYWORD: Final = re.compile(_KEYWORD.pattern, re.ASCII)  # twice as quick
_DEFINITION: Final = ("`def`", "`class`", "`async``def`")
_COMPOUND: Final = (
    *_DEFINITION,
    *(f"`{word}`" for word in ("if", "elif", "else", "for", "while", "with", "async")),
    *(f"`{word}`" for word in ("try", "except", "finally")),
)
_NEEDS_TIDYING: Final = re.compile(r"""\((?<![\w)\]"]\()|,[)\]}]""")
_BRACKET: Final = re.compile(r"([()\[\]{}])")
_COLON_OR_BRACKET: Final = re.compile(r"[()\[\]{}]|`lambda`|:(?!=)")
_ATOM: Final = re.compile(r"""(?:[^\W\d]|["\0])[\w."\0]*|\d+""")
_SLOT_START: Final = re.compile(
    r"(?:^|[,:;]|->|(?<![=!<>])=|<<=|>>=|`(?:return|assert|yield|raise|del|elif|while|with"
    r"|import|except|for|from)`|^`if`|^(?:`async`)?`for`[^`]*`in`)\Z"
)
_SLOT_END: Final = re.compile(r"\Z|[,;]|:(?!=)|=(?!=)|`(?:as|from|for)`")
_BARE_TUPLE_START: Final = re.compile(
    r"(?:^|(?<![=!<>])=|`(?:return|yield|del|for|import)`|^(?:`async`)?`for`[^`]*`in`)\Z"
)
_BARE_TUPLE_END: Final = re.compile(r"\Z|:\Z|=(?!=)|`in`")
_MAX_TIDIED: Final = 20_000
_SHAPES: Final = bytes.maketrans(b"[{]}", b"(())")
_NOT_SHAPES: Final = bytes(set(range(256)) - set(b"()[]{}\n"))


def statements(text: str) -> list[Statement]:
    masked, strings = _mask(text)
    marked = "`".join((_ASCII_KEYWORD if masked.isascii() else _KEYWORD).split(masked))
    if "\t" in marked or "\f" in marked:
        marked = marked.replace("\f", "").expandtabs()
    found: list[Statement] = []
    used = 0
    spaced = marked.split("\n")
    for first, last, code in _logical_lines(marked.replace(" ", "")):
        line = spaced[first - 1]
        indent = len(line) - len(line.lstrip(" "))
        is_several = ";" in code or (
            code[0] == "`" and code[-1] != ":" and code.startswith(_COMPOUND)
        )
        for depth, one in _one_per_line(code, indent) if is_several else ((indent, code),):
            if _NEEDS_TIDYING.search(one):
                one = _tidy(one)
            contents = ""
            if count := one.count('"'):
                if '""' in one or "\2" in one or one == '"':
                    one, contents = _with_strings(one, strings[used : used + count])
                else:
                    contents = "\0".join(strings[used : used + count])
                used += count
            found.append((depth, first, last, one, contents))
    return found


def _logical_lines(packed: str) -> list[tuple[int, int, str]]:
    """Joined across brackets and backslashes, each with its first and last line."""
    # Each line's brackets without the pairs that close within it; for most lines, nothing.
    brackets = packed.encode("ascii", "ignore").translate(_SHAPES, _NOT_SHAPES)
    unpaired = brackets.replace(b"()", b"").replace(b"()", b"").split(b"\n")
    found = []
    pending: list[str] = []
    depth = first = 0
    for number, (line, shape) in enumerate(zip(packed.split("\n"), unpaired, strict=True), 1):
        if not line:
            continue
        if pending and line.startswith(_DEFINITION):  # a bracket was never closed
            found.append((first, number - 1, "".join(pending) or "\\"))
            pending, depth = [], 0
        if not pending:
            if not shape and line[-1] != "\\":
                found.append((number, number, line))
                continue
            first = number
        if shape:
            depth += 2 * shape.count(b"(") - len(shape)
        pending.append(line.removesuffix("\\"))
        if depth <= 0 and line[-1] != "\\":
            found.append((first, number, "".join(pending)))
            pending, depth = [], 0
    if pending:
        found.append((first, len(unpaired), "".join(pending) or "\\"))
    return found


def _mask(text: str) -> tuple[str, list[str]]:
    """The text with `"` for each string and no comments, on the same lines; and the strings."""
    parts = _STRING_OR_COMMENT.split(text)
    strings = []
    for index in range(1, len(parts), 2):
        token = parts[index]
        if token[0] == "#":
            parts[index] = ""
            continue
        before, prefix = parts[index - 1], ""
        if before[-1:].isalpha() and (match := _PREFIX.search(before[-3:])):
            prefix = match[0].lower()
            parts[index - 1] = before[: -len(prefix)]
        quotes = 3 if len(token) >= 6 and token[0] == token[1] else 1
        body = token[quotes:-quotes]
        strings.append(_contents(prefix, body) if prefix or "\\" in body else body)
        # A placeholder after the last line end keeps the statement's last line from being empty.
        parts[index] = '"' + "\\\n" * token.count("\n") + "\2" if "\n" in token else '"'
    return "".join(parts), strings


def _contents(prefix: str, body: str) -> str:
    if "r" in prefix:
        body = body.replace("\\", "\\\\")
    elif "\\" in body:
        body = _ESCAPE.sub(lambda escape: _UNESCAPED.get(escape[1], escape[0]), body)
    if "f" in prefix or "t" in prefix:
        body = _FIELD.sub(_field, body)
    return f"\4{prefix.strip('r')}\4{body}" if "b" in prefix or "t" in prefix else body


def _field(match: re.Match[str]) -> str:
    field = match[0]
    if field in ("{{", "}}"):
        return field[0]
    code, colon, specification = field[1:-1].replace("'", '"').partition(":")
    if not code.rstrip().endswith("="):  # `{x = }` prints its own spaces
        parts = code.split('"')
        parts[::2] = ["`".join(_KEYWORD.split(part)).replace(" ", "") for part in parts[::2]]
        code = '"'.join(parts)
    return f"\5{code}{colon}{specification}\6"


def _with_strings(code: str, strings: list[str]) -> tuple[str, str]:
    code = code.replace("\2", "")
    if code == '"' and strings:  # a docstring
        return code, "\n".join(map(str.strip, strings[0].split("\n"))).strip()
    if '""' not in code:
        return code, "\0".join(strings)
    gaps = code.split('"')[1:]
    joined = "".join(text + ("\0" if gap else "") for text, gap in zip(strings, gaps, strict=False))
    return re.sub('"+', '"', code), joined.removesuffix("\0") if gaps[-1] else joined


def _one_per_line(code: str, indent: int) -> list[tuple[int, str]]:
    """`if a: b; c` as three statements."""
    pieces = []
    if code.startswith(_COMPOUND):
        depth = lambdas = 0
        for match in _COLON_OR_BRACKET.finditer(code):
            token = match[0]
            if token in "([{":
                depth += 1
            elif token in ")]}":
                depth -= 1
            elif depth == 0:
                lambdas += -1 if token == ":" else 1
                if lambdas < 0:
                    pieces.append((indent, code[: match.end()]))
                    code, indent = code[match.end() :], indent + 1
                    break
    return pieces + [(indent, piece) for piece in code.split(";") if piece]


def _tidy(code: str) -> str:
    """Drop the trailing commas and the parentheses that mean nothing."""
    if len(code) > _MAX_TIDIED:  # a table of data, on which the rest would take quadratic time
        return re.sub(r",(?=[)\]}])", "", code)
    parts = _BRACKET.split(code.replace("\2", ""))
    # Each open bracket's place in `parts`, and the text around it with inner brackets as NUL.
    opened: list[tuple[int, str]] = []
    level = parts[0]
    for index in range(1, len(parts), 2):
        if parts[index] in "([{":
            opened.append((index, level))
            level = parts[index + 1]
            continue
        if not opened:
            return code
        start, before = opened.pop()
        inside, level = level, "\0"
        applied = before[-1:].isalnum() or before[-1:] in ("_", "\0", '"')
        grouping = parts[start] == "(" and not applied
        if inside[-1:] == ",":
            makes_tuple = grouping or (parts[start] == "[" and applied)
            if not makes_tuple or inside.count(",") > 1 or before.endswith(("`import`", "`with`")):
                inside, parts[index - 1] = inside[:-1], parts[index - 1][:-1]
        after = parts[index + 1]
        if grouping:
            closes = index + 2 >= len(parts) or parts[index + 2] in ")]}"
            if _is_redundant(before, inside, after if after or closes else "\0", bool(opened)):
                parts[start] = parts[index] = ""
                level = inside
        level = before + level + after
    return "".join(parts)


def _is_redundant(before: str, inside: str, after: str, nested: bool) -> bool:
    if not inside or "`for`" in inside or "`yield`" in inside:
        return False
    if _ATOM.fullmatch(inside):
        return True
    if "," in inside:
        if nested or "`lambda`" in before:
            return False
        if before.endswith("`with`"):
            return after == ":"
        return bool(_BARE_TUPLE_START.search(before) and _BARE_TUPLE_END.match(after))
    return bool(_SLOT_END.match(after) and _SLOT_START.search(before, max(0, len(before) - 200)))
