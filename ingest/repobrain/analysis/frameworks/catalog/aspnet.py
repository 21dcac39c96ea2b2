"""ASP.NET's attribute routes and minimal APIs, `HttpClient`, and MediatR."""

from repobrain.analysis.frameworks.roles import (
    VERBS,
    Framework,
    Groups,
    Listens,
    Marks,
    Sends,
    declared_by,
)

FRAMEWORKS = [
    Framework(
        name="ASP.NET",
        languages=("C#",),
        annotations={f"Http{verb.title()}": Marks((verb,)) for verb in VERBS}
        | {"Route": Marks(), "RoutePrefix": Marks()},
        path_labels=("", "template"),
        routes=declared_by(lambda verb: f"Map{verb.title()}"),
        groups={"MapGroup": Groups()},
        requests={
            f"{verb.title()}{body}Async": Sends(verb)
            for verb in VERBS
            for body in ("", "String", "Stream", "ByteArray", "FromJson", "AsJson")
        },
    ),
    Framework(
        name="MediatR",
        languages=("C#",),
        signs=rb"Handler<|\.(?:Send|Publish|CreateStream|AddDomainEvent)\w*[(<]",
        publishes=(
            "Send",
            "SendAsync",
            "Publish",
            "PublishAsync",
            "CreateStream",
            "AddDomainEvent",
        ),
        # A project's own `ICommandHandler` usually extends MediatR's.
        listeners=(Listens(name="Handle(?:Async)?", class_header=r"\bI\w*Handler<"),),
    ),
]
