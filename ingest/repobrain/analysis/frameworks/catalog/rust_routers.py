"""Axum and Actix Web."""

from repobrain.analysis.frameworks.roles import (
    VERBS,
    Declares,
    Framework,
    Groups,
    Marks,
    Sends,
    sent_by,
)

FRAMEWORKS = [
    Framework(
        name="Axum",
        languages=("Rust",),
        signs=rb"Router\b|\bRequest::|\baxum\b",
        routers=("Router",),
        routes={"route": Declares()},
        mounts={"nest": 0, "merge": None},
        middleware=("layer", "route_layer"),
        chained=("with_state", "fallback", "fallback_service"),
        requests=sent_by(str.lower, "^Request$") | {"uri": Sends(receiver="^Request::")},
    ),
    Framework(
        name="Actix Web",
        languages=("Rust",),
        signs=rb"actix_web|\bweb::(?:scope|resource|ServiceConfig)|TestRequest::",
        routers=("App", "ServiceConfig", "Scope"),
        routes={"route": Declares(), "to": Declares(path=None)},
        groups={"scope": Groups(), "resource": Groups()},
        mounts={"service": None, "configure": None},
        middleware=("wrap", "wrap_fn"),
        chained=("app_data", "data", "guard", "name", "default_service"),
        sets_handler="to",
        annotations={verb.lower(): Marks((verb,)) for verb in VERBS} | {"route": Marks()},
        method_label="method",
        requests={"uri": Sends(receiver="TestRequest::", is_method_before=True)},
    ),
]
