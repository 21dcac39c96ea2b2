"""What Python code says about routes and requests. See docs/routes.md."""
