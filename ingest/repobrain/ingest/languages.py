"""The public name of `repobrain.analysis.languages`, with `rounds` and `ledger` inside it.

They are the same module objects under both names, so a change to `LANGUAGES` holds everywhere.
"""

import sys

from repobrain.analysis import languages, ledger, rounds
from repobrain.analysis.languages import LANGUAGES, conventions_of, language_of

__all__ = ["LANGUAGES", "conventions_of", "language_of", "ledger", "rounds"]

vars(languages).update(ledger=ledger, rounds=rounds)
sys.modules |= {__name__: languages, f"{__name__}.ledger": ledger, f"{__name__}.rounds": rounds}
