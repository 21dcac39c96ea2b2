"""Translating between chat completions and OpenAI's Responses API, which some models require."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from repobrain.model.ports import Json


def request_for(messages: Sequence[Json], tools: Sequence[Json], max_tokens: int) -> Json:
    return {
        "input": [item for message in messages for item in _items(message)],
        "tools": [{"type": "function", "strict": False, **tool["function"]} for tool in tools],
        "max_output_tokens": max_tokens,
        "store": False,  # or OpenAI keeps the conversation
    }


def as_completion(response: Json) -> Json:
    output, usage = response["output"], response.get("usage") or {}
    parts = (part for item in output if item["type"] == "message" for part in item["content"])
    message = {
        "content": "".join(part.get("text", "") for part in parts),
        "tool_calls": [
            {"id": item["call_id"], "function": item}
            for item in output
            if item["type"] == "function_call"
        ],
    }
    is_cut = (response.get("incomplete_details") or {}).get("reason") == "max_output_tokens"
    choice = {"message": message, "finish_reason": "length" if is_cut else "stop"}
    return {"choices": [choice], "usage": usage}


def _items(message: Json) -> Iterator[Json]:
    if message["role"] == "tool":
        call_id, output = message["tool_call_id"], message["content"]
        yield {"type": "function_call_output", "call_id": call_id, "output": output}
    elif message["content"]:
        yield {"role": message["role"], "content": message["content"]}
    for call in message.get("tool_calls", ()):
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}
