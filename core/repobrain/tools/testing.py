"""The tools behind `test`. They plan and keep; only the command line runs anything."""

from __future__ import annotations

from typing import Any, cast

from pydantic import Field

from repobrain.graph.context import Context
from repobrain.model.results.testing import PLAN_TESTS, RECORD_TESTS, Observation, Plan, Recorded
from repobrain.queries import testing
from repobrain.tools.tool import Input, tool


class PlanInput(Input):
    target: str = ""
    base: str = "HEAD"
    first: bool = False
    record: bool = False
    extra: list[str] = Field(default=[])


@tool(PLAN_TESTS)
def plan_tests(context: Context, arguments: PlanInput) -> Plan:
    """The commands that run the tests which a target or a change reaches."""
    wanted = testing.Wanted(
        target=arguments.target,
        base=arguments.base,
        only_first=arguments.first,
        records=arguments.record,
        extra=arguments.extra,
    )
    return testing.plan_tests(context, wanted)


class RecordInput(Input):
    observations: list[Any]  # pydantic takes no TypedDict of `typing` before Python 3.12


@tool(RECORD_TESTS, writes=True)
def record_tests(context: Context, arguments: RecordInput) -> Recorded:
    """Keep which functions each test executed."""
    return testing.record_tests(context, cast(list[Observation], arguments.observations))
