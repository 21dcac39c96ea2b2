"""The desktop window and the page that it shows."""
