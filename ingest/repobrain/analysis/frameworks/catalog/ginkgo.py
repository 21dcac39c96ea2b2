"""Ginkgo, whose specs are closures that one test of their package runs."""

from repobrain.analysis.frameworks.roles import Framework

FRAMEWORKS = [
    Framework(
        name="Ginkgo",
        languages=("Go",),
        signs=rb'"github\.com/onsi/ginkgo',
        declares_tests=("Describe", "DescribeTable", "Context", "When", "It", "BeforeSuite"),
        runs_tests=("RunSpecs", "RunSpecsWithDefaultAndCustomReporters"),
    )
]
