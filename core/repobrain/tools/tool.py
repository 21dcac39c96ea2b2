"""How a tool is declared."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar, get_type_hints

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from repobrain.graph.context import Context
from repobrain.model.errors import UsageError
from repobrain.model.ports import Json
from repobrain.model.results.common import Result, ResultT, ToolName


class Input(BaseModel):
    """A tool's arguments. Field descriptions are what a model reads."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


InputT = TypeVar("InputT", bound=Input)
ResultT_co = TypeVar("ResultT_co", bound=Result, covariant=True)
Limit = Annotated[int, Field(ge=0, description="Per list; 0 for all.")]


def _as_list(value: object) -> object:
    """Clients send a list as it is, as JSON text, or as its only item."""
    if not isinstance(value, str) or not value:
        return value or []
    with suppress(ValueError):
        if isinstance(listed := json.loads(value), list):
            return listed
    return [value]


Names = Annotated[list[str], BeforeValidator(_as_list)]


class Nothing(Input):
    pass


@dataclass(frozen=True, slots=True)
class Tool(Generic[ResultT_co]):
    """The command line may call every tool; `mcp`, `viewer` and `model` say who else may."""

    name: str
    description: str
    input: type[Input]
    function: Callable[[Context, Any], ResultT_co]  # takes its `input`
    writes: bool
    mcp: bool
    viewer: bool
    # The arguments that the model behind `ask` is told of, as each costs tokens on every round.
    model: tuple[str, ...] | None
    model_limit: int  # the `limit` of that model's calls

    def __call__(self, context: Context, arguments: Mapping[str, object]) -> ResultT_co:
        try:
            checked = self.input.model_validate(arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise UsageError(
                f"Wrong arguments for {self.name}. {'; '.join(faults)}.",
                f"It takes: {', '.join(self.input.model_fields) or 'nothing'}.",
            ) from None
        return self.function(context, checked)

    def schema(self) -> Json:
        """The input as JSON Schema, without the titles that cost a model tokens."""
        schema = self.input.model_json_schema()
        schema.pop("title", None)
        for field in schema["properties"].values():
            field.pop("title", None)
        return schema


def tool(
    name: ToolName[ResultT],
    *,
    writes: bool = False,
    mcp: bool = False,
    viewer: bool = False,
    model: tuple[str, ...] | None = None,
    model_limit: int = 6,
) -> Callable[[Callable[[Context, InputT], ResultT]], Tool[ResultT]]:
    """Declare `function(context, arguments)` a tool. Its docstring is its description."""

    def declare(function: Callable[[Context, InputT], ResultT]) -> Tool[ResultT]:
        description = " ".join((inspect.getdoc(function) or "").split())
        takes = get_type_hints(function)["arguments"]
        return Tool(name, description, takes, function, writes, mcp, viewer, model, model_limit)

    return declare
