"""What the service does unasked."""

from __future__ import annotations

from repobrain.integrations.drain import drain
from repobrain.service.server import Chore

CHORES: tuple[Chore, ...] = (drain,)
