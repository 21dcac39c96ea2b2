"""Ktor's server, and its client. Typed resources, as in `get<Articles>`, are not read."""

from repobrain.analysis.frameworks.roles import (
    Declares,
    Framework,
    Groups,
    Sends,
    declared_by,
    sent_by,
)

FRAMEWORKS = [
    Framework(
        name="Ktor",
        languages=("Kotlin",),
        signs=rb"io\.ktor\.(?:server\.)?routing",
        routers=("routing", "Route", "Routing"),
        routes=declared_by(str.lower) | dict.fromkeys(("webSocket", "sse"), Declares(("GET",))),
        groups={"route": Groups()},
    ),
    Framework(
        name="Ktor's client",
        languages=("Kotlin",),
        signs=rb"io\.ktor\.(?:client|server\.testing)",
        requests=sent_by(str.lower, "(?i)client")
        | {"handleRequest": Sends(url=1, method_at=0), "submitForm": Sends("POST")},
    ),
]
