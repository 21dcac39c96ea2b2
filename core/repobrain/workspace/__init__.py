"""Several checkouts as one: the members, the links between them, and asking each."""
