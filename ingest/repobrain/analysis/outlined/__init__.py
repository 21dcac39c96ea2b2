"""Languages whose definitions come from a query file. Start at `language.py`."""
