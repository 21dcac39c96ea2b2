"""A stand-in model on loopback, for the real Codex, Gemini CLI, opencode and Copilot.

It makes the one tool call that its server's `call` holds, and otherwise says that it is done.
"""

import json
from http.server import BaseHTTPRequestHandler


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = None
        if request.get("tools"):  # the others ask for a title or the like
            self.server.requests.append(request)
            call, self.server.call = self.server.call, None
        replies = {"responses": responses, "completions": completions}
        events = replies.get(self.path.rpartition("/")[2], gemini)(call)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())

    def log_message(self, *arguments):
        pass


def responses(call):
    text = {"type": "output_text", "text": "Done."}
    item = {"type": "message", "role": "assistant", "id": "m1", "content": [text]}
    if call:
        item = {"type": "custom_tool_call", "call_id": "c1", "name": call[0], "input": call[1]}
    return [
        {"type": "response.created", "response": {"id": "r1"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r1"}},
    ]


def completions(call):
    delta = {"content": "Done."}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        delta = {"tool_calls": [{"index": 0, "id": "c1", "type": "function", "function": function}]}
    end = "tool_calls" if call else "stop"
    return [{"id": "r1", "choices": [{"index": 0, "delta": delta, "finish_reason": end}]}]


def gemini(call):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]
