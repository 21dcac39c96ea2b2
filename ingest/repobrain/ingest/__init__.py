"""Building the graph from code, git and GitHub."""
