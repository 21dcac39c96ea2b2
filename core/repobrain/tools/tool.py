"""How a tool is declared."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from repobrain.graph.context import Context
from repobrain.model.errors import UsageError
from repobrain.model.ports import Json
from repobrain.model.results.common import ResultT, ToolName


class Input(BaseModel):
    """A tool's arguments. Field descriptions are what a model reads."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


InputT = TypeVar("InputT", bound=Input)
Limit = Annotated[int, Field(ge=0, description="Most entries per list; 0 for all.")]


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    input: type[Input]
    function: Callable[[Context, Any], Any]
    writes: bool
    for_models: bool  # offered over MCP and to the model behind `ask`

    def __call__(self, context: Context, arguments: Json) -> Json:
        try:
            checked = self.input.model_validate(arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise UsageError(
                f"Wrong arguments for {self.name}. {'; '.join(faults)}.",
                f"It takes: {', '.join(self.input.model_fields) or 'nothing'}.",
            ) from None
        return dict(self.function(context, checked))

    def schema(self) -> Json:
        """The input as JSON Schema, without the titles that cost a model tokens."""
        schema = self.input.model_json_schema()
        schema.pop("title", None)
        for field in schema["properties"].values():
            field.pop("title", None)
        return schema


def tool(
    name: ToolName[ResultT], *, writes: bool = False, for_models: bool = False
) -> Callable[[Callable[[Context, InputT], ResultT]], Tool]:
    """Declare `function(context, arguments)` a tool. Its docstring is its description."""

    def declare(function: Callable[[Context, InputT], ResultT]) -> Tool:
        description = " ".join((inspect.getdoc(function) or "").split())
        takes = get_type_hints(function)["arguments"]
        return Tool(name, description, takes, function, writes, for_models)

    return declare
