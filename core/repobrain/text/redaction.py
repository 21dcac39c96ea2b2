"""Taking keys, tokens and passwords out of text.

A value goes when both its own shape and the words around it suggest a secret. The plainer one of
the two is, the less is asked of the other.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from repobrain.text import secret_shapes as shapes

REDACTED = "[redacted]"
# Raise it when more is redacted, and every graph's history is read again.
RULES_VERSION = 3

_Span = tuple[int, int]

_KNOWN_FORMS = re.compile(
    r"""\b(?<!-)(?:
        gh[pousr]_[A-Za-z0-9]{16,} | github_pat_\w{20,} | glpat-[\w-]{16,}
      | sk-(?=[\w-]{0,80}[\dA-Z])[\w-]{16,} | [sr]k_(?:live|test)_\w{8,} | whsec_\w{16,}
      | (?:gsk|hf|npm|shpat|dop_v1|lin_api)_[A-Za-z0-9]{20,} | pypi-[\w-]{40,}
      | xox[abeprs]-[\w-]{10,} | xapp-[\w-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16}
      | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | SG\.[\w-]{16,}\.[\w-]{16,}
      | \d{8,10}:AA[\w-]{30,} | eyJ[\w-]{8,}+\.[\w-]{8,}\.[\w-]*
    )
    """,
    re.VERBOSE,
)
# Without its end, only as far as it looks like a key: code that parses keys names the first line.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN[A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"""(?P<body>(?:[\w\s+/=\\"',:]|-(?!-)){1,20000}+(?=-----END)|(?:(?:\s|\\n)+[\w+/=]{16,})+)"""
)
# Places that hold nothing but a secret.
_PLACES = tuple(
    re.compile(pattern)
    for pattern in (
        r"://[^\s:/@]{0,200}:(?P<value>[^\s/]{1,200})@",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<value>[\w/-]+)",
        r"B(?:earer|asic) (?P<value>(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{12,})",
        r"""curl\b[^\n]{0,200}? (?:-u|--user) ["']?[^\s:]{1,100}:(?P<value>[^\s"']+)""",
        r"""(?:mysql\w*\b[^\n]{0,200}? -p|redis-cli\b[^\n]{0,200}? -a |sshpass -p ?|"""
        r"""docker login\b[^\n]{0,200}? -p )["']?(?P<value>[^\s"'`]+)""",
    )
)

# Each alternative starts with a letter, so that the search skips ahead: all of history is read.
_PASSWORD = (
    r"pass(?:word|wd|phrase|code|wort)|p(?<![a-z]p)(?:wd?|in)(?![a-z])|pass(?<=_pass)(?![a-z])"
)
_LOGIN = (
    r"cred(?:entials?|s\b)|log(?<!\wlog)(?:s|ged)?[ -]?(?:in|on)(?:to)?\b|"
    r"sign(?<!\wsign)(?:s|ed)?[ -]?(?:in|on)(?:to)?\b|auth(?:enticat\w+)?\b|pass(?<!\wpass)\b"
)
_KEY = (
    r"secret|token(?!i[sz])|key(?!word|board)|pat(?<!\wpat)\b|dsn\b|salt\b|sig\b|seed\b|cookie\b|"
    r"bearer\b|recovery code|backup code|access code|unlock code"
)
_ANY_CUE = re.compile(f"{_PASSWORD}|{_LOGIN}|{_KEY}")
_CUE = re.compile(rf"(?P<password>{_PASSWORD})|(?P<login>{_LOGIN})|{_KEY}", re.IGNORECASE)
# "The password policy" is no password.
_ANOTHER_THING = re.compile(
    r"(?:s\b|[ _-]?(?:reset|hash|polic|field|manager|length|valid|form|file|path|prompt|rule|"
    r"strength|input|less|id\b|name|type|url|expir|check|column))",
    re.IGNORECASE,
)
# A plain "key" is more often a column's or a cache's.
_SECRET_NAME = re.compile(
    r"(?:secret|token|cred\w+|"
    r"(?:api|access|secret|private|signing|encryption|license|auth|master).?key)$",
    re.IGNORECASE,
)
_SIGN = (
    r"""[*_"'`\]]{0,3}(?:(?P<equals>=)(?![=> ])| ?(?:=>|:=|=(?!=)|->|→)|:(?!:))[*_]{0,2}\s{0,8}"""
)
_VERB = r"(?: (?:is|was|now|still|has|been|be|will|(?:set|changed|reset|rotated) to))"
# What leads from a secret's name to its value.
_LINK = re.compile(
    rf"s?(?:{_SIGN}| (?:for|of|on|to|in)(?: \S{{1,40}}){{1,4}}?(?:{_VERB}+:?|:) |{_VERB}+:? |"
    r"(?P<loose>[*`]{0,2}(?: to| as|,| -| —)? \(?))",
    re.IGNORECASE,
)
_VALUE = re.compile(
    r""""([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,200})`|((?:(?!&\w+=)[^\s"'`]){1,500})"""
)
_WORDS = re.compile(r"""(?:[^\s"'`=,;|<>“”‘’]|=(?==*(?:[\s"'`.,;]|$)))+""")
_SENTENCE = re.compile(r"(?:[^\n.!?]|[.!?](?!\s)|(?<=[:=])\n)+[.!?]?")
_ASSIGNED_STRING = re.compile(
    r"""["']?(?:: ?\w+)? ?[=:,] ?[rb]?(["'])(?P<value>[^\s"'\\{]{20,200})\1"""
)
_GIVEN = re.compile(r"\b(?:with|using|use|enter|to)\b", re.IGNORECASE)
_LOGIN_PAIR = re.compile(r" / (?<=\w / )(\S{10,60})")
_AS_NAME = re.compile(r"""["'`]? (?:as|is|for) (?:[\w'-]+ ){0,4}\w*$""", re.IGNORECASE)
_PUBLIC = re.compile(
    r"(?:commit|sha\d*|revision|rev|reverts?|hash|digest|checksum|fingerprint|id|uuid|since|in|"
    r"public key|publishable key|(?:cache|idempotency|partition|primary|sort) key)"
    r"""(?: is| was| to)?[\s:=#"'`(]*$""",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(
    r"\w+(?:ed|ing|ble|ive|ory|al|ly|ent|ect|less|tion)|secret|weak|strong|empty|blank|wrong|safe|"
    r"unset|long|short|none|null|true|false|str|string|bytes|(?:in)?valid|(?:un)?known|hidden|"
    r"given|same|gone|here|there|fine|\w*pass(?:word|wd|phrase)?|pwd?",
    re.IGNORECASE,
)
_LONG_RUN = re.compile(r"(?<![\w+/-])[A-Za-z0-9+/_-]{32,}={0,2}")
_ADDRESS = re.compile(r"://[^\s\"'<>]+")
# A letter beside a digit or a sign, letters in ever-changing case, or a key's or password's place.
_SUSPECT = re.compile(
    r"[A-Za-z][\d!@#$%^&*+]|[\d!@#$%^&*+][A-Za-z]|(?:[A-Z][a-z]{0,2}){4}[a-z][A-Z]|\w{32}|-\d\d"
)
_REACH = 120
_LONGEST_WORD = 600


def redact(text: str) -> str:
    """For what people wrote, where even a plain word goes if it is said to be a password."""
    spans = [*_certain(text), *_placed(text), *_evident(text)]
    if _has_cue(text):
        spans += [*_near_cues(text), *_named(text), *_named_strings(text)]
    return _without(text, spans)


def redact_source(text: str) -> str:
    """For code, which must stay fit to edit: names, expressions and examples stay, as do lines."""
    spans = [*_certain(text), *(span for span in _placed(text) if _is_strong(text[slice(*span)]))]
    if _has_cue(text):
        spans += [span for span in _near_cues(text) if _is_literal(text, span)]
        spans += _named_strings(text)
    return _without(text, spans)


def may_hold_secret(text: str) -> bool:
    """A quick test, which spares most code the slower `redact_source`."""
    return any(map(_is_suspect, text.split()))


@lru_cache(maxsize=20_000)
def _is_suspect(word: str) -> bool:
    return bool(_SUSPECT.search(word) or _KNOWN_FORMS.search(word))


def _without(text: str, spans: list[_Span]) -> str:
    kept, at = [], 0
    for start, end in sorted(spans):
        if start >= at:
            kept += [text[at:start], REDACTED]
        at = max(at, end)
    return "".join([*kept, text[at:]])


def _has_cue(text: str) -> bool:
    return bool(_ANY_CUE.search(text.lower()))


def _certain(text: str) -> Iterator[_Span]:
    yield from (found.span() for found in _KNOWN_FORMS.finditer(text))
    for key in _PRIVATE_KEY.finditer(text):
        lines = re.compile(r"(?<!\\)[\w+/=]{4,}").finditer(text, *key.span("body"))
        yield from (line.span() for line in lines)


def _placed(text: str) -> Iterator[_Span]:
    for found in (found for place in _PLACES for found in place.finditer(text)):
        value = found["value"]
        if not shapes.is_reference(value) and not _PLAIN_WORD.fullmatch(value):
            yield found.span("value")


def _evident(text: str) -> Iterator[_Span]:
    """The values that need no word beside them."""
    # A document's id in a link is as random as a key.
    outside = _ADDRESS.sub(lambda address: " " * len(address[0]), text)
    if max(map(len, outside.split()), default=0) >= 32:
        yield from (run.span() for run in _LONG_RUN.finditer(outside) if shapes.is_long_key(run[0]))
    for pair in _LOGIN_PAIR.finditer(text):
        start, end = _trimmed(text, pair.span(1))
        if text[start:end].isalnum() and shapes.is_generated(text[start:end]):
            yield start, end
    for word in _WORDS.finditer(outside) if "!" in outside or "$" in outside else ():
        span = _trimmed(text, word.span())
        if shapes.is_plainly_password(value := text[slice(*span)]) and not shapes.is_reference(
            value
        ):
            yield span


def _named(text: str) -> Iterator[_Span]:
    """The values that follow a secret's name, and would pass for harmless anywhere else."""
    for cue in _CUE.finditer(text):
        link = _LINK.match(text, cue.end())
        found = link and _VALUE.match(text, link.end())
        if not link or not found or (cue["login"] and not cue[0].lower().startswith("cred")):
            continue
        group = found.lastindex or 0
        is_quoted = found[group] != found[0]
        start, end = found.span(group) if is_quoted else _trimmed(text, found.span())
        value = text[start:end]
        if (
            len(value) < 4
            or (shapes.is_reference(value) and not value.isdigit())
            or _PLAIN_WORD.fullmatch(value)
        ):
            continue
        if not cue["password"]:
            is_secret = (
                _is_secret_name(cue)
                and not link["loose"]
                and len(value) >= 8
                and shapes.is_chosen(value)
                and not re.search("[a-z](?:Token|Key|Secret)", value)
            )
        elif cue[0].lower() == "pin":
            is_secret = value.isdigit()
        elif link["loose"]:
            is_secret = (
                shapes.is_chosen(value)
                or (is_quoted and bool(_GIVEN.search(text, max(cue.start() - 12, 0), link.end())))
                or value.count("-") > 2
            )
        else:
            is_last = end < found.end() or text[end : end + 1] in ("", "\n")
            is_word = re.fullmatch(r"[^\W_]+(?:-\w+){2,}|[^\W_]+", value)
            is_secret = (
                is_quoted
                or shapes.is_chosen(value)
                or bool(is_word and (is_last or link["equals"]))
            )
        if is_secret:
            yield start, end


def _named_strings(text: str) -> Iterator[_Span]:
    """The long strings assigned to a secret's name, which may hold any sign."""
    for cue in _CUE.finditer(text):
        found = _ASSIGNED_STRING.match(text, cue.end())
        if found and _is_secret_name(cue) and shapes.is_noise(found["value"]):
            yield found.span("value")


def _is_secret_name(cue: re.Match[str]) -> bool:
    return bool(
        cue["password"] or _SECRET_NAME.search(cue.string, max(cue.start() - 12, 0), cue.end())
    )


def _near_cues(text: str) -> Iterator[_Span]:
    """The values that look like secrets, in sentences that speak of one."""
    for sentence in _SENTENCE.finditer(text):
        if not _has_cue(sentence[0]):
            continue
        for word in _WORDS.finditer(text, *sentence.span()):
            for start, end in (
                _values_in(text, word.span()) if 6 <= len(word[0]) <= _LONGEST_WORD else ()
            ):
                value = text[start:end]
                if shapes.is_reference(value) or not (
                    _is_strong(value) or shapes.is_hexadecimal(value)
                ):
                    continue
                before = text[max(start - _REACH, sentence.start()) : start]
                after = text[end : min(end + _REACH, sentence.end())]
                if _is_meant(value, before, after):
                    yield start, end


def _values_in(text: str, span: _Span) -> Iterator[_Span]:
    """A word, or its parts where it joins several, as in user:password or a link's query."""
    word = text[slice(*span)]
    if "://" in word:
        return
    is_query = text[span[0] - 1 : span[0]] == "=" and text[span[1] : span[1] + 1] == "="
    for part in re.finditer(r"[^&]+" if is_query else r"[^:]+", word):
        yield _trimmed(text, (span[0] + part.start(), span[0] + part.end()))


def _is_meant(value: str, before: str, after: str) -> bool:
    """Whether the words around a value are enough for its shape."""
    earlier, later = list(_CUE.finditer(before)), list(_CUE.finditer(after))
    cues = [cue for cue in (*earlier, *later) if not _ANOTHER_THING.match(cue.string, cue.end())]
    if _PUBLIC.search(before[-40:]):
        return False
    if shapes.is_generated(value) or shapes.is_long_key(value):
        return bool(earlier or later)
    is_named = any(
        (link := _LINK.match(before, cue.end())) and not before[link.end() :].strip("\"'`*")
        for cue in earlier
    ) or any(_AS_NAME.match(after, 0, cue.start()) for cue in later)
    if shapes.is_hexadecimal(value):
        return bool(cues) and (is_named or len(value) != 40)
    if is_named and any(cue["password"] for cue in cues):
        return True
    if re.fullmatch(r"[\da-f]+", value):
        return False  # a commit's short id
    # Further from its name, a word that ends in a number may as well be a product and its version.
    is_offered = re.search(r"(?:\b(?:with|using|use|is|are|to|it's|and)|[/:])[ \"'`]*$", before)
    is_odd = re.search(r"\w[!@#$%^&*]|\d\w*[A-Za-z]\d", value) or (
        is_offered and re.search(r"[a-z]{3}[_.-]?\d\d+$", value)
    )
    return bool(is_odd) and any(cue["password"] or cue["login"] for cue in cues)


def _is_strong(value: str) -> bool:
    return shapes.is_generated(value) or shapes.is_long_key(value) or shapes.is_chosen(value)


def _is_literal(text: str, span: _Span) -> bool:
    """Whether a value in code is data: a whole string, a setting's value, or plainly random."""
    start, end = span
    value, line = text[start:end], text[max(start - _REACH, 0) : start].rpartition("\n")[2]
    if re.search(r"[\\(\[{]|%[\dA-Fs(]", value):
        return False
    if re.fullmatch(r"[a-z]+\d+", value) and not re.search(rf"(?i)(?:{_PASSWORD})\W+$", line):
        return False  # as in the examples of documentation
    is_string = line[-1:] in ("'", '"', "`") and text[end : end + 1] == line[-1]
    is_setting = re.fullmatch(r"[\s-]*(?:(?:export |ENV )?[A-Z][A-Z\d_]*=|[\w.-]+: )", line)
    is_setting = is_setting if text[end : end + 1] in ("", "\n") else None
    return bool(is_string or is_setting) or (len(value) >= 10 and shapes.is_generated(value))


def _trimmed(text: str, span: _Span) -> _Span:
    """Without the punctuation and the emphasis around it."""
    word = text[slice(*span)]
    start = span[0] + len(word) - len(word.lstrip("(*"))
    return start, max(start, span[0] + len(word.rstrip(".,;:?)]}*")))
