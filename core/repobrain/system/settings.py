"""What the caller's environment decides. It travels with each call, as the service outlives it."""

from __future__ import annotations

from dataclasses import dataclass, field

from repobrain.model.ports import Endpoint, Json
from repobrain.system.environment import current
from repobrain.system.home import Home


@dataclass(frozen=True, slots=True)
class Settings:
    db_url: str = field(default="", repr=False)
    db_password: str = field(default="", repr=False)
    model: Endpoint | None = None
    # Variables that take the place of the calling process's own.
    environment: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def from_environment(cls, home: Home, *, with_model: bool = False) -> Settings:
        """Only callers that can use a model ask for one, as its key may need the keyring."""
        url = current().get("REPOBRAIN_DB_URL", "").strip()
        if not url and not with_model:
            return cls()
        from repobrain.system import credentials

        password = credentials.database_password(url) if url else ""
        model = credentials.model_endpoint(home) if with_model else None
        return cls(url, password, model)

    @classmethod
    def from_json(cls, fields: Json) -> Settings:
        model = Endpoint(**fields["model"]) if fields["model"] else None
        return cls(fields["db_url"], fields["db_password"], model, fields["environment"])
