"""What the caller's environment decides. It travels with each call, as the service outlives it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from repobrain.model.ports import Endpoint, Json
from repobrain.system.environment import current
from repobrain.system.home import Home


class Settings(NamedTuple):
    db_url: str = ""
    db_password: str = ""
    model: Endpoint | None = None
    # Variables that take the place of the calling process's own.
    environment: Mapping[str, str] = {}

    def __repr__(self) -> str:
        return f"Settings(model={self.model!r})"  # the others may hold a password

    def as_json(self) -> Json:
        return self._asdict() | {"model": self.model and self.model._asdict()}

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
