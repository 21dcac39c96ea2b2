"""The client of an OpenAI-compatible chat endpoint."""

from __future__ import annotations

import json
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from repobrain.model.errors import ModelError
from repobrain.model.ports import Endpoint, Json, Reply, ToolCall
from repobrain.model.wording import shortened

if TYPE_CHECKING:
    import httpx

_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 12.0
_REPLY_SECONDS = 120.0


class RequestTooLargeError(ModelError):
    """A shorter request may succeed."""


class HttpModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._limit_field = "max_tokens"

    def chat(
        self, messages: Sequence[Json], tools: Sequence[Json] = (), max_tokens: int = 800
    ) -> Reply:
        for attempts_left in reversed(range(_ATTEMPTS)):
            request: Json = {"model": self._endpoint.model, "messages": list(messages)}
            request |= {self._limit_field: max_tokens, **({"tools": list(tools)} if tools else {})}
            response = self._post(request)
            if response.is_success:
                return _reply(response, request)
            wait = self._wait_before_retry(response)
            if wait is None or wait > _LONGEST_WAIT_SECONDS or not attempts_left:
                break
            time.sleep(wait)
        raise self._failure(response)

    def _post(self, request: Json) -> httpx.Response:
        import httpx

        key = self._endpoint.key
        try:
            return httpx.post(
                f"{self._endpoint.url.rstrip('/')}/chat/completions",
                content=json.dumps(request),
                headers={"Content-Type": "application/json"}
                | ({"Authorization": f"Bearer {key}"} if key else {}),
                timeout=httpx.Timeout(_REPLY_SECONDS, connect=5),
            )
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            # Only the kind of error: its text can quote the header that holds the key.
            host = urlsplit(self._endpoint.url).netloc.rpartition("@")[2]
            raise ModelError(
                f"The model's endpoint at {host} did not answer ({type(error).__name__})."
            ) from None

    def _wait_before_retry(self, response: httpx.Response) -> float | None:
        """None where asking again cannot help."""
        if "max_completion_tokens" in response.text and self._limit_field == "max_tokens":
            self._limit_field = "max_completion_tokens"
            return 0
        if "tool_use_failed" in response.text:
            return 0
        if response.status_code == 429 and "insufficient_quota" not in response.text:
            try:
                if "retry-after-ms" in response.headers:
                    return max(0, float(response.headers["retry-after-ms"]) / 1000)
                return max(0, float(response.headers.get("retry-after", 1)))
            except ValueError:
                return 1
        return 0.5 if response.is_server_error else None

    def _failure(self, response: httpx.Response) -> ModelError:
        try:
            said = str(response.json()["error"]["message"])
        except (ValueError, KeyError, TypeError):
            said = response.text
        if self._endpoint.key:
            said = said.replace(self._endpoint.key, "[key]")
        status = response.status_code
        detail = f"HTTP {status}: {shortened(said, 160)}".rstrip(": ")
        overflows = ("exceed_context_size", "context_length_exceeded")
        if status == 413 or any(code in response.text for code in overflows):
            return RequestTooLargeError(f"The request was too large for the model ({detail}).")
        causes = {
            401: "The model's endpoint refused the key",
            403: "The model's endpoint refused the key",
            404: f"The endpoint has no model {self._endpoint.model}",
            429: "The model's rate limit or quota is used up",
        }
        next_step = "Run `repobrain auth login llm`." if status in (401, 403, 404) else ""
        return ModelError(f"{causes.get(status, 'The model failed')} ({detail}).", next_step)


def _reply(response: httpx.Response, request: Json) -> Reply:
    try:
        body = response.json()
        message = body["choices"][0]["message"]
        calls = tuple(_call(n, call) for n, call in enumerate(message.get("tool_calls") or ()))
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        estimate = (len(json.dumps(request)) + len(json.dumps(message))) // 4
        tokens = int((body.get("usage") or {}).get("total_tokens") or estimate)
        # Some local models put their reasoning before the answer.
        return Reply(content.rpartition("</think>")[2].strip(), calls, tokens)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ModelError("The model's endpoint did not reply with a chat completion.") from None


def _call(number: int, call: dict[str, Any]) -> ToolCall:
    arguments = call["function"].get("arguments") or "{}"
    return ToolCall(
        str(call.get("id") or f"call_{number}"),
        str(call["function"]["name"]),
        arguments if isinstance(arguments, str) else json.dumps(arguments),
    )
