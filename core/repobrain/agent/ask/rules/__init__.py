"""Answers with no model: read the question by rules, run tools, and write up the results."""
