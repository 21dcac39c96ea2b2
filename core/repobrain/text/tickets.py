"""The keys of an issue tracker's tickets, such as SHOP-214."""

from __future__ import annotations

import re

KEY = re.compile(r"(?<![A-Za-z0-9-])([A-Z][A-Z0-9]{1,9})-[1-9][0-9]{0,6}(?![A-Za-z0-9]|[.-][0-9])")
# Standards, algorithms and licences are numbered in the same way.
_NO_PROJECT = re.compile(
    r"UTF|UCS|SHA\d?|MD|CRC|AES|RSA|ISO|IEC|IEEE|RFC|PEP|JSR|JEP|BIP|EIP|ERC|CVE|CWE|GHSA|ECMA|ES|"
    r"CP|WINDOWS|LATIN|KOI8|HTTP|TLS|SSL|X86|ARM|UTC|GMT|[AL]?GPL|BSD|MPL|GPT|COVID|GH|PR|ADR|JDK"
)


def tickets_in(text: str) -> list[str]:
    found = (match[0] for match in KEY.finditer(text) if not _NO_PROJECT.fullmatch(match[1]))
    return list(dict.fromkeys(found))
