"""Taking keys, tokens and passwords out of text before it is stored."""

from __future__ import annotations

import math
import re
from collections import Counter

REDACTED = "[redacted]"

_KNOWN_FORMS = re.compile(
    r"""-----BEGIN[A-Z ]{0,30}PRIVATE\ KEY[A-Z ]{0,10}-----.*?(?:-----END[A-Z ]{1,50}-----|\Z)
    |(?<![\w-])(?:
        gh[pousr]_[A-Za-z0-9]{16,} | github_pat_\w{20,} | glpat-[\w-]{16,}
      | sk-(?=[\w-]{0,80}[\dA-Z])[\w-]{16,} | [sr]k_(?:live|test)_\w{8,} | whsec_\w{16,}
      | (?:gsk|hf|npm|shpat|dop_v1|lin_api)_[A-Za-z0-9]{20,} | pypi-[\w-]{40,}
      | xox[abeprs]-[\w-]{10,} | xapp-[\w-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16}
      | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | SG\.[\w-]{16,}\.[\w-]{16,}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
    )
    |(?<=hooks\.slack\.com/services/)[\w/]+ | (?<=discord\.com/api/webhooks/)[\w/-]+""",
    re.VERBOSE | re.DOTALL,
)
_ALWAYS_SECRET = (
    re.compile(r"(?<=://)[^\s:/@]{0,200}:(?P<secret>[^\s/]{1,200})@"),
    re.compile(r"\b(?:Bearer|Basic) (?P<secret>(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{12,})"),
    re.compile(r"\bcurl\b[^\n]{0,200}? (?:-u|--user) [^\s:]{1,100}:(?P<secret>\S+)"),
)
_NAME = (
    r"(?:(?P<password>pass(?:word|wd|phrase)|(?<![a-z])(?:pwd|pw)|(?<=_)pass)|secret|token|"
    r"credentials?|(?:api|access|secret|private|signing|encryption|license|auth|account)[ _-]?key|"
    r"(?<=_)key)"
)
_VALUE = r"""(?P<value>"[^"\n]{1,200}"|'[^'\n]{1,200}'|`[^`\n]{1,200}`|[^\s"'`]{1,500})"""
_ASSIGNED = re.compile(rf"""{_NAME}["'`]?(?P<sign> ?(?:=>?|:) ?){_VALUE}""", re.IGNORECASE)
_IS = r"(?: (?:is|was|now|set to|changed to|still|has|been))"
_TOLD = re.compile(
    rf"{_NAME}(?P<sign> (?:for|of|on|to|in)(?: \S{{1,40}}){{1,4}}?(?:{_IS}+|:) |{_IS}* ){_VALUE}",
    re.IGNORECASE,
)
# These say where a secret is, and are worth keeping.
_REFERENCE = re.compile(
    r"[$<{%\[*]|[A-Z]+(?:_[A-Z0-9]+)+$|(?:os|process|env|settings|config|self)\.|[~.]?/\w+/|"
    r"https?://|(?i:none|null|true|false|str|string|required|optional|(?:argon2|sha-?\d|[hre]s\d|"
    r"pbkdf2|base64|oauth2|1password|aes|utf)[\w-]*)$|[\w./-]+\.(?:py|js|ts|json|ya?ml|toml|env)$"
)
_STATES = re.compile(
    r"\w+(?:ed|ing|ble|ive|ory|al)$|(?:secret|weak|strong|empty|blank|wrong|safe|unset|long|short)$"
)
_LONG_RUN = re.compile(r"(?<![\w+/-])[A-Za-z0-9+/_-]{32,}={0,2}")


def redact(text: str) -> str:
    text = _KNOWN_FORMS.sub(REDACTED, text)
    for pattern in _ALWAYS_SECRET:
        text = pattern.sub(_without_secret, text)
    for pattern in (_ASSIGNED, _TOLD):
        text = pattern.sub(_without_value, text)
    return _LONG_RUN.sub(lambda run: REDACTED if _is_random(run[0]) else run[0], text)


def _without_secret(match: re.Match[str]) -> str:
    secret = match["secret"]
    if secret[0] in "$<{":
        return match[0]
    start = match.start("secret") - match.start()
    return match[0][:start] + REDACTED + match[0][start + len(secret) :]


def _without_value(match: re.Match[str]) -> str:
    written, sign = match["value"], match["sign"]
    quoted = written[0] in "\"'`"
    value = written[1:-1] if quoted else written.rstrip(".,;)")
    if not value or _REFERENCE.match(value):
        return match[0]
    is_mixed = bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#$%^&*+]", value))
    is_measure = re.fullmatch(r"\d+-?[a-z]{1,10}", value)
    if "=" in sign:
        is_secret = bool(match["password"]) or (len(value) >= 6 and not value.endswith("("))
    elif match["password"] and sign.strip():
        ends = written != value or match.string[match.end() : match.end() + 1] in ("", "\n")
        is_last_word = ends and len(value) >= 4 and not _STATES.match(value)
        is_secret = quoted or (is_mixed and not is_measure) or is_last_word
    else:
        is_secret = is_mixed and len(value) >= (6 if match["password"] else 8) and not is_measure
    if not is_secret:
        return match[0]
    return match[0][: -len(written)] + written.replace(value, REDACTED, 1)


def _is_random(run: str) -> bool:
    """Commit ids, paths and long identifiers are not; keys switch case and digits all the time."""
    if not all(re.search(kind, run) for kind in ("[a-z]", "[A-Z]", r"\d")):
        return False
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{4,}", run)))
    entropy = -sum(n / len(run) * math.log2(n / len(run)) for n in Counter(run).values())
    return entropy > 4.2 and in_words < len(run) * 0.45
