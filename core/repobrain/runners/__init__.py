"""A project's test runners: which it has, their commands, and the record of what tests execute."""
