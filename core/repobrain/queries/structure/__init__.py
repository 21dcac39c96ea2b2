"""How a project is laid out: its parts, its manifests, and what it says of itself."""
