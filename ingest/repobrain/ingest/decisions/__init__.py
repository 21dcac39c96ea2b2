"""The decisions that a repository records: decision records, rule files and reverts."""
