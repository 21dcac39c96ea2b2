"""From tree-sitter's syntax tree to the form in `ir`."""
