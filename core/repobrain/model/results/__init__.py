"""What each tool returns. These TypedDicts are also its JSON."""
