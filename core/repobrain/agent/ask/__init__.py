"""Answering a question in prose, with citations."""
