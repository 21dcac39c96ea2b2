"""Working on text, whatever it is about."""
