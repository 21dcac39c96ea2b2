"""From text to clauses of tokens."""

from __future__ import annotations

import re
import unicodedata
from typing import Literal, NamedTuple

from repobrain.memory.language import lexicon
from repobrain.memory.language.technologies import ALIASES, EVERYDAY_WORDS, KINDS, Kind
from repobrain.text.words import stem

Shape = Literal["word", "name", "code", "number", "mark"]


class Token(NamedTuple):
    word: str  # lower case, without spaces
    key: str  # equal for words that mean the same
    shape: Shape
    raw: str
    kinds: tuple[Kind, ...] = ()
    measure: str = ""  # of a number with a unit

    @property
    def is_content(self) -> bool:
        return self.shape != "mark" and self.word not in lexicon.FUNCTION_WORDS


_TOKEN = re.compile(
    r"""`[^`\n]{1,120}`|(?<!\w)"[^"\n]{1,60}"|->|=>|→|https?://[^\s,;)]*[^\s,;).]|\n
    |(?:(?<![\w.])(?:\.{0,2}/|[.@\#$~]|--))?\w+(?:(?:[-./@']|::|:(?=\d)|(?<=\d),(?=\d))\w+)*
     (?:\(\)|\+\+|\#|/|%)?|[.,;:?!()=—–]|(?<=\s)-+(?=\s)""",
    re.VERBOSE,
)
_NUMBER = re.compile(r"[v$~]?(\d[\d,]*(?:[.:]\d+)*(?:\.x)?)-?([a-z%]*)")
_CODE = re.compile(r"[_/@#]|::|\(\)|\w\.\w|^\.|^--|[a-z][A-Z].*[A-Z]|^[a-z]+[A-Z]")
_REWRITES = tuple(
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"[’‘]", "'"),
        (r"[“”]", '"'),
        (r"\bwon'?t\b", "will not"),
        (r"\b(?:can'?t|cannot)\b", "can not"),
        (r"\b(do|does|did|is|are|was|were|has|have|should|must|would|could)n'?t\b", r"\1 not"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (r"\bI'm\b", "I am"),
        (r"\b(we|i)'d\b", r"\1 would"),
        (r"\b(it|that|there|what|everything)'s\b", r"\1 is"),
        (r"'s (?=(?:now|been|no|not|gone|out|dead|on|in|at|an?|the|moved|being)\b)", " is "),
        (r"\b(?:needs?|ha(?:ve|s)) to (?!switch|move|migrate|replace|upgrade|drop)", "must "),
        (r"\b(?:finished|completed|done) (migrat|mov|switch|port|replac|upgrad)ing\b", r"\1ed"),
        (r"\b(?:finished|completed) the (?:migration|move|switch|upgrade)(?: of)?\b", "migrated"),
        (
            r"\b(?:migration|move|switch|upgrade) ([^.;]{5,80}) "
            r"(?:is|was|has been) (?:now )?(?:complete|completed|done|finished)\b",
            r"migrated \1",
        ),
        (r"\b(?:is|are) (now )?on[ -]call for\b", r"\1owns on-call for"),
        (r"\b(changed|updated|bumped|raised|lowered|switched|moved|migrated):", " "),
        (r"(?<=\w)'s\b", ""),
        (r"\b(?:e\.g\.|i\.e\.)", ","),
        (r"\bw/ ", "with "),
        (r"\btime(?:s|d)? out\b", "timeout is"),
        (r"\bpull requests?\b", "PR"),
        (
            r"\b(?:at most|(?<!went )(?<!bumped )(?<!gone )up to|no more than|not exceed)(?= \d)",
            "limit",
        ),
        (r"\b(?:turned|switched) off\b|(?<=is )off\b|(?<=are )off\b", "disabled"),
        (r"\b(?:turned|switched) on\b|\b(?:(?<=is )|(?<=are ))on(?= by default|\.|$)", "enabled"),
        (r"\b(?:is|are) (now )?(?:in charge of|responsible for)\b|\blooks? after\b", r"\1owns"),
        (r"\bbelongs? to\b", "is owned by"),
        (
            r"\b(after|for|every|to|is) an? (?=(?:second|minute|hour|day|week|month|year)\b)",
            r"\1 1 ",
        ),
        (r"\bevery (?=(?:second|minute|hour|month|week)\b)", "every 1 "),
        (r"\btwice\b", "2 times"),
        (r"\b(is|are) (now )?called\b(?! (?:by|from|on|with|after|before|when)\b)", r"\1 \2named"),
        (r"\bback (on|to using)\b", r"now \1"),
        (r"\bor (?:later|newer|higher|above)\b", " "),
        (
            r"\b(?:from now on|from here on(?: out)?|(?:going|moving) forward|these days|"
            r"(?:as of|starting|effective|from|since) (?:today|now|immediately|yesterday|"
            r"(?:this|last) \w+)|any more|any longer)\b",
            " now ",
        ),
        (
            r"\b(?:(?:last|this) (?:week|month|sprint|year|quarter|night|morning|\w+day)|"
            r"\w+ \w+ ago|heads[ -]up|for the record|by the way|for good|across the board|"
            r"(?:in|since) (?:january|february|march|april|june|july|august|september|october|"
            r"november|december)|in (?:PR )?#\d+)\b",
            " ",
        ),
    )
)


def tokenize(text: str) -> list[Token]:
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    tokens: list[Token] = []
    for raw in _TOKEN.findall(text):
        last = tokens[-1] if tokens else None
        if last and (joined := _joined(last, raw)):
            tokens[-1] = joined
        else:
            tokens.append(_token(raw, opens=last is None or last.word in ".!?:;"))
    return tokens


def key_of(word: str) -> str:
    root = stem(word)
    return lexicon.SYNONYMS.get(root, root)


def _joined(last: Token, raw: str) -> Token | None:
    """A number with its unit, or a name of two words."""
    word = raw.lower()
    if last.shape == "number" and not last.measure and word in lexicon.UNITS:
        return _number(last.key, word, f"{last.raw} {raw}")
    pair = f"{last.word}_{word}"
    if pair in KINDS:
        return Token(pair, pair, "name", f"{last.raw} {raw}", KINDS[pair])
    return None


def _number(digits: str, unit: str, raw: str) -> Token:
    digits = digits.replace(",", "")
    measure, size = lexicon.UNITS.get(unit, ("clock" if ":" in digits else "", 1))
    is_plain = unit and re.fullmatch(r"\d{1,15}(\.\d+)?", digits)
    key = f"{float(digits) * size:.12g}" if is_plain else digits + unit
    return Token(digits + unit, key, "number", raw, measure=measure)


def _token(raw: str, opens: bool) -> Token:
    quoted = raw[0] in '`"' and bool(raw[1:-1].strip())
    raw = raw[1:-1].strip() if quoted else raw
    word = "_".join(raw.lower().split()) or ";"
    if not quoted and not any(character.isalnum() for character in word):
        mark = "->" if word in ("=>", "→", "->") else ";" if word[0] in "-—–" else word
        return Token(mark, mark, "mark", raw)
    number = _NUMBER.fullmatch(lexicon.NUMBER_WORDS.get(word, word))
    if number and (not number[2] or number[2] in lexicon.UNITS):
        return _number(number[1], number[2], raw)
    word = ALIASES.get(word, word)
    name = word[:-1] if word.endswith("days") else word
    capitalised = raw != raw.lower()
    if name in KINDS and (name not in EVERYDAY_WORDS or quoted or (capitalised and not opens)):
        # The mark keeps a language such as Go from being read as a verb.
        return Token(
            f"{name}'" if name in EVERYDAY_WORDS else name, key_of(name), "name", raw, KINDS[name]
        )
    if quoted or _CODE.search(raw):
        bare = word.removesuffix("()").rstrip("/") or word
        return Token(
            f"{bare}'" if bare.isalpha() else bare,
            key_of(bare) if bare.isalpha() else bare,
            "code",
            raw,
        )
    is_name = capitalised and (not opens or raw[1:] != raw[1:].lower())
    is_name = (is_name and word not in lexicon.FUNCTION_WORDS) or any(map(str.isdigit, word))
    return Token(word, key_of(word), "name" if is_name else "word", raw)


def sentences(tokens: list[Token]) -> list[list[Token]]:
    """Each keeps its closing mark."""
    found: list[list[Token]] = [[]]
    for token in tokens:
        found[-1].append(token)
        if token.word in (".", "!", "?"):
            found.append([])
    return [sentence for sentence in found if sentence]


def spelled(tokens: list[Token]) -> str:
    """The words, each followed by one space, for patterns to match."""
    return "".join(f"{token.word} " for token in tokens)
