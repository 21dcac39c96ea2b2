"""The one ranker, from words to code and changes. Import it late: it loads numpy."""
