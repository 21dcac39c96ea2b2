"""What code reaches, and what reaches it: calls, uses, spellings and tests."""
