"""Memories that travel with git, as decision records."""
