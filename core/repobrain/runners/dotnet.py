"""`dotnet test`, for each project of tests."""

from __future__ import annotations

from collections.abc import Sequence

from repobrain.runners.runner import Case, Runner, evidence
from repobrain.runners.tree import Tree, folders_around, relative


class Dotnet(Runner):
    name = "dotnet"
    evidence = evidence(
        r"\bPassed: +(\d+)", r"\bsucceeded: (\d+)", failed=[r"^Failed! .*?Failed: +(\d+)"]
    )

    def selectors(self, tree: Tree, test: Case) -> Sequence[str]:
        """In two parts, as NUnit puts a fixture's arguments between the class and the method."""
        parts = (name.rpartition(".") for name in test.names)
        return [f"(FullyQualifiedName~{cls}&FullyQualifiedName~.{name})" for cls, _, name in parts]

    def arguments(self, selectors: Sequence[str]) -> list[str]:
        return ["--filter", "|".join(selectors)]


def runner_for(tree: Tree, path: str) -> Runner | None:
    for folder in folders_around(path):
        if projects := tree.matching(folder, "*.csproj"):
            return Dotnet(folder, ("dotnet", "test", relative(projects[0], folder)))
    return None
