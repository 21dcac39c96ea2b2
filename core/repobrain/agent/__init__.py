"""Answering questions and reviewing changes, with or without a model."""
