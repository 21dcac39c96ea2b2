"""What is known of frameworks, as data. `libraries/` has the types of some."""

from __future__ import annotations

VERBS = frozenset({"get", "post", "put", "patch", "delete", "head", "options"})
REGISTERING = VERBS | {"all", "use"}  # the methods of a router that take handlers
PROCEDURES = frozenset({"query", "mutation", "subscription"})  # tRPC's
