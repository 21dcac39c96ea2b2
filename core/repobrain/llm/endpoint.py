"""The client of an OpenAI-compatible chat endpoint."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from repobrain.llm import responses
from repobrain.model.errors import ModelError
from repobrain.model.ports import Endpoint, Json, Reply, ToolCall
from repobrain.system import environment
from repobrain.text.wording import shortened

if TYPE_CHECKING:
    import httpx

_ATTEMPTS = 3
_LONGEST_WAIT_SECONDS = 12.0
_REPLY_SECONDS = 120.0
# Reasoning counts against a reply's limit. Room for it is added only once a reply was cut off,
# because some endpoints charge the whole limit to their rate limit.
_REASONING_TOKENS = (4_000, 12_000)
_NEEDS_RESPONSES = re.compile(r"v1/responses|responses api", re.IGNORECASE)
_NO_TOOLS = "Tool choice is none"
_OLLAMA_CONTEXT = 4096  # its default
_CHARACTERS_PER_TOKEN = 3.5


class RequestTooLargeError(ModelError):
    """A shorter request may succeed."""


class ToolsRequiredError(ModelError):
    """The model called a tool where none was offered, and the endpoint refused its reply."""


class HttpModel:
    """A hosted model. It learns from the endpoint's refusals how it must be asked."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._limit_field = "max_tokens"
        self._options: Json = {}
        self._uses_responses = False
        self._reasoning_tokens = 0

    def chat(
        self, messages: Sequence[Json], tools: Sequence[Json] = (), max_tokens: int = 800
    ) -> Reply:
        spent = 0
        while True:
            limit = max_tokens + self._reasoning_tokens
            reply, is_cut = self._complete(messages, tools, limit)
            spent += reply.tokens
            if not is_cut:
                return reply._replace(tokens=spent)
            more = [room for room in _REASONING_TOKENS if room > self._reasoning_tokens]
            if not more:
                raise ModelError(f"The model used up {limit:,} tokens and did not finish.")
            self._reasoning_tokens = more[0]

    def _complete(
        self, messages: Sequence[Json], tools: Sequence[Json], limit: int
    ) -> tuple[Reply, bool]:
        """The reply, and whether the limit cut it off."""
        attempts_left = _ATTEMPTS
        while True:
            request = self._request(messages, tools, limit)
            response = self._post(request)
            if response.is_success:
                return _reply(response, request)
            if self._adapt(response.text):
                continue
            attempts_left -= 1
            wait = _wait_before_retry(response)
            if wait is None or wait > _LONGEST_WAIT_SECONDS or not attempts_left:
                raise self._failure(response)
            time.sleep(wait)

    def _request(self, messages: Sequence[Json], tools: Sequence[Json], limit: int) -> Json:
        request: Json = {"model": self._endpoint.model}
        if self._uses_responses:
            return request | responses.request_for(messages, tools, limit)
        request |= {"messages": list(messages), self._limit_field: limit, **self._options}
        return request | ({"tools": list(tools)} if tools else {})

    def _adapt(self, refusal: str) -> bool:
        """Make the change that a refusal asks for. False if it asks for no new one."""
        if "max_completion_tokens" in refusal and self._limit_field == "max_tokens":
            self._limit_field = "max_completion_tokens"
        elif "reasoning_effort" in refusal and not self._options:
            self._options = {"reasoning_effort": "none"}
        elif _NEEDS_RESPONSES.search(refusal) and not self._uses_responses:
            self._uses_responses = True
        else:
            return False
        return True

    def _post(self, request: Json) -> httpx.Response:
        import httpx

        key = self._endpoint.key
        route = "responses" if self._uses_responses else "chat/completions"
        try:
            return httpx.post(
                f"{self._endpoint.url.rstrip('/')}/{route}",
                content=json.dumps(request),
                headers={"Content-Type": "application/json"}
                | ({"Authorization": f"Bearer {key}"} if key else {}),
                timeout=httpx.Timeout(_REPLY_SECONDS, connect=5),
                proxy=environment.proxy_for(self._endpoint.url),
                verify=environment.certificates(),
            )
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, OSError) as error:
            # Only the kind of error: its text can quote the header that holds the key.
            host = urlsplit(self._endpoint.url).netloc.rpartition("@")[2]
            raise ModelError(
                f"The model's endpoint at {host} did not answer ({type(error).__name__})."
            ) from None

    def _failure(self, response: httpx.Response) -> ModelError:
        try:
            body = response.json()  # Gemini puts its error in a list
            said = str((body[0] if isinstance(body, list) else body)["error"]["message"])
        except (ValueError, LookupError, TypeError):
            said = response.text
        if self._endpoint.key:
            said = said.replace(self._endpoint.key, "[key]")
        status = response.status_code
        detail = f"HTTP {status}: {shortened(said, 160)}".rstrip(": ")
        overflows = ("exceed_context_size", "context_length_exceeded")
        if status == 413 or any(code in response.text for code in overflows):
            return RequestTooLargeError(f"The request was too large for the model ({detail}).")
        if _NO_TOOLS in response.text:
            return ToolsRequiredError(f"The model kept calling tools ({detail}).")
        causes = {
            401: "The model's endpoint refused the key",
            403: "The model's endpoint refused the key",
            404: f"The endpoint has no model {self._endpoint.model}",
            429: "The model's rate limit or quota is used up",
        }
        next_step = "Run `repobrain auth login llm`." if status in (401, 403, 404) else ""
        return ModelError(f"{causes.get(status, 'The model failed')} ({detail}).", next_step)


def _wait_before_retry(response: httpx.Response) -> float | None:
    """The seconds to wait, or None where asking again cannot help."""
    if "tool_use_failed" in response.text and _NO_TOOLS not in response.text:
        return 0
    if response.status_code == 429 and "insufficient_quota" not in response.text:
        try:
            if "retry-after-ms" in response.headers:
                return max(0, float(response.headers["retry-after-ms"]) / 1000)
            return max(0, float(response.headers.get("retry-after", 1)))
        except ValueError:
            return 1
    return 0.5 if response.is_server_error else None


def _reply(response: httpx.Response, request: Json) -> tuple[Reply, bool]:
    try:
        body = responses.as_completion(response.json()) if "input" in request else response.json()
        _refuse_cut_prompt(body, request)
        choice = body["choices"][0]
        message = choice["message"]
        calls = tuple(_call(n, call) for n, call in enumerate(message.get("tool_calls") or ()))
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        estimate = (len(json.dumps(request)) + len(json.dumps(message))) // 4
        tokens = int((body.get("usage") or {}).get("total_tokens") or estimate)
        # Some local models put their reasoning before the answer.
        reply = Reply(content.rpartition("</think>")[2].strip(), calls, tokens)
        return reply, choice.get("finish_reason") == "length"
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ModelError("The model's endpoint did not reply with a chat completion.") from None


def _refuse_cut_prompt(body: Json, request: Json) -> None:
    """Raise if Ollama dropped what exceeded its context, which it does without an error."""
    sent = len(json.dumps(request, ensure_ascii=False)) / _CHARACTERS_PER_TOKEN
    read = (body.get("usage") or {}).get("prompt_tokens") or 0
    if body.get("system_fingerprint") == "fp_ollama" and 0 < read <= _OLLAMA_CONTEXT < sent:
        raise RequestTooLargeError(
            f"The request was too large for Ollama's context of {_OLLAMA_CONTEXT:,} tokens.",
            "Start Ollama with OLLAMA_CONTEXT_LENGTH=16384.",
        )


def _call(number: int, call: Json) -> ToolCall:
    arguments = call["function"].get("arguments") or "{}"
    return ToolCall(
        str(call.get("id") or f"call_{number}"),
        str(call["function"]["name"]),
        arguments if isinstance(arguments, str) else json.dumps(arguments),
        call.get("extra_content"),
    )
