"""The decisions that a repository records."""
