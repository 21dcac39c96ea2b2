"""Whether a value looks like a secret, judged by itself."""

from __future__ import annotations

import math
import re
from collections import Counter

# Algorithms, formats and products whose names hold digits, and that are named beside secrets.
_TERM = re.compile(
    r"(?:argon|sha|md|blake|pbkdf|hmac|aes|rsa|ec|ed|x|curve|secp|prime|p|[hrep]s|chacha|poly|"
    r"pkcs|base|utf|latin|cp|iso|rfc|cve|pep|oauth|saml|fido|tls|ssl|http|ipv|socks|ntlm|krb|"
    r"uuid|u?int|float|python|py|node|java|postgres|mysql|sqlite|oracle|windows|win|ubuntu|"
    r"django|psycopg|urllib|boto|log|neo|auth|route|arm|amd|gpt|v|gh|pr|issue|bug)"
    r"(?:sv|v)?-?\d[\d.]*(?:-?(?:id|[a-z]\d?|mb\d|gcm|cbc|ctr|sha\d+|poly\d+|with\w+)){0,2}"
    r"|1password|[a-z]\d{1,2}[a-z]|\d[\d.,]*-?[a-z]{1,10}|\d[\d:.TZ+-]+",
    re.IGNORECASE,
)
# These say where a secret is or stand in for it, and are worth keeping.
_REFERENCE = re.compile(
    r"[<{\[(*]|\$(?:[{(]|[A-Z_][A-Z\d_]*$|[a-z_]+$)|%(?:[(s]|\w+%)|#\d+$|@[\w/-]+$|"
    r"[@\w/.-]+@[v^~]?\d+\.\d|--?[a-z]|"
    r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|[~.]{0,2}/[\w.-]+/|\w+://|"
    r"[\w.+-]+@[\w-]+(?:\.[a-z]{2,})+$|(?i:your|my|the|example|dummy|fake|test)[_-][a-zA-Z_-]+$|"
    r"(?i:x{3,})|\.\.\.|sha\d+[-:]"
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORD = re.compile(r"(?=.*[aeiouy])(?!.*[^aeiouy]{5})(?!.*q[^ul])[a-z]{3,}", re.IGNORECASE)
_HEX = re.compile(r"(?=.*\d)(?:[\da-f]+|[\dA-F]+)")
_UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_GROUPS = re.compile(r"[A-Z\d]{4,6}(?:-[A-Z\d]{4,6}){2,}|[a-z\d]{4}(?:-[a-z\d]{4}){3,}")
# Such as Blue-Sky-42, or words in which digits stand for letters.
_JOINED_WORDS = re.compile(
    r"(?:[A-Z][a-z]+[_.-])+(?:[A-Z][a-z]+)?\d{2,}"
    r"|(?=.*[A-Z])(?>[\w-]*?[a-zA-Z][01345](?=[a-z])){2}[\w-]*"
)
_CODE = re.compile(r"[\w.]+[(\[]|\w[^\W_]*+(?:[_./:-]++[^\W_]++)+[/_]*$|\w+(?:[=!<>~]=|[*&]+$)")


def is_reference(value: str) -> bool:
    """A variable, a path, a placeholder or a technical term."""
    return bool(_REFERENCE.match(value) or _TERM.fullmatch(value))


def is_hexadecimal(value: str) -> bool:
    """Long enough for a key. A commit or a record may be named in the same way."""
    digits = re.sub(r"^(?:[A-Za-z]{1,10}[_-]|0x)|-[a-z]+\d*$", "", value)
    is_long = len(digits) >= 16 and _HEX.fullmatch(digits) and not digits.isdigit()
    return bool(is_long or _UUID.fullmatch(value))


def is_generated(value: str) -> bool:
    """Keys switch between capitals, small letters and digits all the time; names hold words."""
    if _GROUPS.fullmatch(value):
        return len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) >= 3
    parts = [part for part in re.split(r"[_./:-]", value) if not _TERM.fullmatch(part)]
    return any(map(_is_jumble, parts))


def is_long_key(value: str) -> bool:
    """So plainly random that it needs no word beside it."""
    if len(value) < 32 or not all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d")):
        return False
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{4,}", value)))
    shares = (count / len(value) for count in Counter(value).values())
    entropy = -sum(share * math.log2(share) for share in shares)
    return entropy > 4.2 and in_words < len(value) * 0.45 and is_generated(value)


def is_noise(value: str) -> bool:
    """Drawn from letters, digits and signs alike, as a framework's secret key is."""
    switches = len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value))
    return switches >= 3 and len(set(value)) >= 16 and not is_reference(value)


def is_chosen(value: str) -> bool:
    """As people make up passwords: letters with digits or signs, and not a name in code."""
    if len(value) < 6 or re.search(r"</|%[\dA-F]{2}", value) or not re.search(r"[^\W\d_]", value):
        return False
    if _CODE.match(value):
        return bool(_JOINED_WORDS.fullmatch(value))
    return bool(re.search(r"[\d!@#$%^&*+]", value))


def is_plainly_password(value: str) -> bool:
    """Made to pass a password rule, with a sign that no name in code holds."""
    kinds = ("[a-z]{2}", "[A-Z]", r"\d", r"\w[!$]\w|\d!$")
    return bool(re.fullmatch(r"[\w!@#$%^&*]{9,40}", value)) and all(
        re.search(kind, value) for kind in kinds
    )


def _is_jumble(part: str) -> bool:
    pieces = _PIECE.findall(part)
    if len(part) < 8 or len(pieces) < 4 or _HEX.fullmatch(part) or re.search(r"[(\[{]", part):
        return False
    in_words = sum(len(p) for p in pieces if _WORD.fullmatch(p) and (len(p) > 3 or p.istitle()))
    if not re.search(r"\d", part):
        return len(part) >= 12 and len(part) < len(pieces) * 2.6 and in_words < len(part) * 0.3
    return len(part) < len(pieces) * 3.4 and in_words < len(part) * 0.5
