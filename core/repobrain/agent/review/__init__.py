"""Reviewing a change: three agents that share nothing but the graph."""
