"""The earlier address of `reading.answer`, while its users move."""

from repobrain.queries.reading import answer as candid_answer
from repobrain.queries.reading import in_both

__all__ = ["candid_answer", "in_both"]
