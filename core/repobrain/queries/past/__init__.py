"""Who wrote some code, when and why."""
