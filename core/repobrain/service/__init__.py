"""The resident process that owns the database and runs tool calls."""
