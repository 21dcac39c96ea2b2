"""JAX-RS, as in Jersey, RESTEasy, Quarkus and Dropwizard."""

from repobrain.analysis.frameworks.roles import VERBS, Framework, Marks

FRAMEWORKS = [
    Framework(
        name="JAX-RS",
        languages=("Java", "Kotlin"),
        signs=rb"(?:javax|jakarta)\.ws\.rs\.",
        annotations={verb: Marks((verb,), has_path=False) for verb in VERBS}
        | {"Path": Marks(needs_method=True)},
        path_labels=("", "value"),
        client_annotations=("RegisterRestClient",),
        root_annotation="ApplicationPath",
    )
]
