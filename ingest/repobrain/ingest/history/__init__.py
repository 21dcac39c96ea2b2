"""Git history: who changed which function, in which commit and pull request."""
