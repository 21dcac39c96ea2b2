"""The closed classes of words that statements are read with."""

from __future__ import annotations

from repobrain.text.words import stem


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


DETERMINERS = _set("the a an our my your their its his her this that these those all any each some")
PRONOUNS = _set("we i you they it he she us them there everyone everybody everything people")
COPULAS = _set("is are was were be been being am")
AUXILIARIES = COPULAS | _set("has have had do does did will must should shall can get gets got")
PREPOSITIONS = _set(
    """in on at to from with by for of into onto via through under over after before during
    within without behind inside outside per as than across against between about using every
    until when while where except"""
)
NEGATIONS = _set("not never no nobody nothing none neither nor avoid")
CONJUNCTIONS = _set("and or but so then because which who plus")
# They say how or when a thing was said, and nothing about what.
FILLERS = _set(
    """actually now currently today yesterday recently just finally officially already also too
    still always only really basically ok okay oh well yeah yes yep btw fyi please note update
    correction reminder decision decided agreed again back instead anymore longer henceforth
    nowadays here out up off down away entirely completely fully everywhere altogether
    ended let lets going new plain nvm imo tbh good sorry wait hey anyway definitely simply
    exclusively successfully both more ever strictly psa long officially"""
)
FUNCTION_WORDS = (
    DETERMINERS | PRONOUNS | AUXILIARIES | PREPOSITIONS | NEGATIONS | CONJUNCTIONS | FILLERS
)

# Verbs that tie a subject to a value and say little else.
LIGHT_VERBS = _stems(
    """use run go live sit stay keep kept set put make made happen rely base power handle done
    manage serve host store held hold locate reside built build written write wrote implement
    prefer choose chose chosen pick adopt standardize standardise stick want sent send come
    provide back take configure define name save persist operate do equal occur"""
)
# A subject has one value for these at a time.
SINGLE_VALUED = _stems(
    """own live host store kept locate reside written default listen expire call name format hash
    sign cut pin limit license encode indent serialize serialise sort order round compress bundle
    lead schedule point set configure define manage"""
)
# A subject gathers values for these, so a new one does not end an old one.
MANY_VALUED = _stems(
    """support accept include contain expose export import offer allow depend require need emit
    read handle cover ship return raise throw provide publish send add fix check log test work
    integrate talk call block ignore skip retry know review produce generate consume have
    validate track speak understand"""
)
OWNING_VERBS = _stems("own maintain lead led")
VERBS = (
    LIGHT_VERBS
    | SINGLE_VALUED
    | MANY_VALUED
    | OWNING_VERBS
    | _stems(
        """deploy release install start stop end last time retain rotate cache count show shown
        render parse load fetch poll sync merge squash rebase commit push pull tag lint compile
        authenticate encrypt delete remove create connect follow belong cap land meet wait fail
        apply treat mock document approve trigger scale process queue route convert move copy
        upload download refresh communicate gate wrap prefix open close assume expect mean
        target version ask"""
    )
)
# In the past tense these report a choice that still stands.
CHOOSING_VERBS = _stems(
    "adopt pick settle standardize standardise select opt pin cap limit enable allow"
)
PARTICIPLES = _set(
    "kept built written sent held done made cut set put run shown led chosen read rebuilt"
)
# Prepositions that lead to where or how, rather than to what for.
MEANS = _set("in on at with via through using to as over")

# Nouns that do not tell one subject from another.
GENERIC = _stems(
    """project repo repository codebase code app application service system team thing stuff tool
    library lib package module component layer setup side stack one way value number folder
    directory dir version company server"""
)
# Where a statement holds. Two that differ in these are about different things.
SETTINGS = _stems(
    """staging production development local ci test sandbox preview demo qa canary legacy windows
    linux macos ios android mobile desktop eu free paid enterprise internal external public
    private admin weekend debug fallback secondary temporary old"""
)
# Nouns for which a thing has one value.
ATTRIBUTES = _stems(
    """default owner lead maintainer manager contact branch port version limit timeout region
    name language format framework database provider host url endpoint path location size level
    timezone zone license licence prefix domain address engine runner formatter linter bundler
    strategy policy algorithm scheme style target deadline day time schedule entry image model
    encoding currency channel bucket queue backend broker registry cadence convention reviewer
    captain primary theme color colour font locale orm source tracker store cache"""
)

# The first word stands for the others.
_SYNONYMS = """
limit cap capped max maximum ceiling quota
minimum min least
production prod
development dev
database db
configuration config
documentation docs doc
authentication auth
repository repo
dependency deps
environment env
own owner ownership maintain maintainer responsible
deploy deployment
expire expiry expiration ttl lifetime last
retain retention
retry attempt
frontend front-end
backend back-end
timeout time-out
local locally
license licence
log logger
pr prs
format formatter
lint linter
bundle bundler
e2e end-to-end
allow permit permitted allowed fine acceptable
require mandatory compulsory need
"""
SYNONYMS = {
    stem(word): stem(line.split()[0])
    for line in _SYNONYMS.strip().splitlines()
    for word in line.split()
}
# Each means "not" the other word.
OPPOSITES = {
    stem(word): stem(opposite)
    for opposite, words in {
        "allow": "forbidden forbid banned prohibited disallowed",
        "enable": "disabled",
        "require": "optional",
        "safe": "unsafe",
        "public": "private",
        "support": "unsupported",
        "synchronous": "asynchronous async",
        "mutable": "immutable",
        "stable": "unstable",
        "case-sensitive": "case-insensitive",
    }.items()
    for word in words.split()
}

NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    )
} | {
    "twelve": "12",
    "fifteen": "15",
    "twenty": "20",
    "thirty": "30",
    "sixty": "60",
    "midnight": "0:00",
    "noon": "12:00",
}
_SIZES: dict[str, dict[str, float]] = {
    "time": {
        "ms millisecond milliseconds": 0.001,
        "s sec secs second seconds": 1,
        "m min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": 86400,
        "week weeks": 604800,
        "month months": 2592000,
        "year years": 31536000,
    },
    "size": {
        "byte bytes": 1,
        "kb kib": 2**10,
        "mb mib megabytes": 2**20,
        "gb gib gigabytes": 2**30,
        "tb tib": 2**40,
    },
    "share": {"% percent": 1},
    "clock": {"am": 1, "pm": -1},
    "count": {"k": 1000, "x times": 1},
    "rank": {"st nd rd th": 1},
    "width": {"characters chars columns cols": 1},
}
# unit -> what it measures, and its size
UNITS = {
    unit: (measure, size)
    for measure, sizes in _SIZES.items()
    for units, size in sizes.items()
    for unit in units.split()
}

_ADJECTIVES = _set(
    """slow fast big small large huge tiny long short high low hard easy simple complex flaky
    buggy broken wrong right bad safe stale empty full busy free open public private strict
    fragile brittle secret shared ready new old cheap important deliberate internal read-only"""
)


def is_adjective(word: str) -> bool:
    return word in _ADJECTIVES or word.endswith(("ble", "ive", "ous", "ful", "less", "ent", "al"))
