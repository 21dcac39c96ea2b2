"""Results as ranked sections, which the terminal and a model's text both print."""
