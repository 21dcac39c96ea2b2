"""The client of GitHub's API."""
