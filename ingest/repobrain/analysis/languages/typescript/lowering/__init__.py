"""From a syntax tree to the slots and sites of `ir`."""
