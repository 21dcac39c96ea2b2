"""What the caller's environment decides. It travels with each call, as the service outlives it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from repobrain.model.ports import Endpoint, Json
from repobrain.system.home import Home

# What an update that the service starts for a caller needs from that caller.
_PASSED_ON = ("REPOBRAIN_DB_URL", "GITHUB_SERVER_URL", "GITHUB_API_URL", "GITHUB_GRAPHQL_URL")


@dataclass(frozen=True, slots=True)
class Settings:
    db_url: str = field(default="", repr=False)
    db_password: str = field(default="", repr=False)
    model: Endpoint | None = None
    environment: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def from_environment(cls, home: Home, *, with_model: bool = False) -> Settings:
        """Only callers that can use a model ask for one, as its key may need the keyring."""
        url = os.environ.get("REPOBRAIN_DB_URL", "").strip()
        passed_on = {name: os.environ.get(name, "") for name in _PASSED_ON}
        if not url and not with_model:
            return cls(environment=passed_on)
        from repobrain.system import credentials

        password = credentials.database_password(url) if url else ""
        model = credentials.model_endpoint(home) if with_model else None
        return cls(url, password, model, passed_on)

    @classmethod
    def from_json(cls, fields: Json) -> Settings:
        model = Endpoint(**fields["model"]) if fields["model"] else None
        return cls(fields["db_url"], fields["db_password"], model, fields["environment"])
