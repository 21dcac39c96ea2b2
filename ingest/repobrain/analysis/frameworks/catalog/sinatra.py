"""Sinatra."""

from repobrain.analysis.frameworks.roles import Framework, Groups, declared_by

FRAMEWORKS = [
    Framework(
        name="Sinatra",
        languages=("Ruby",),
        # An application's parts often name only its own base class. Grape's look much the same.
        signs=rb"[Ss]inatra|(?s:\A(?!.*(?:Grape|\n *(?:desc|params|resources?) ))"
        rb""".*\n *(?:get|post|put|patch|delete)[ (]['"]/[^\n]*(?: do|\{))""",
        paths=r"^(?!.*config/routes)",
        routes=declared_by(str.lower),
        groups={"namespace": Groups()},
    )
]
