"""Joining requests to routes and routes to handlers, across files and languages."""
