"""Finding code by words: `search` and `context`."""
