"""Providers' wire formats, on a mock transport or on loopback, with replies from a script."""

import contextlib
import copy
import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_PROMPT_KEYS = ("system", "systemInstruction", "instructions", "messages", "contents", "input")
_TEXT_KEYS = (
    *("content", "text", "parts", "output", "result"),
    *("toolResult", "functionResponse", "response"),
)


class Provider:
    """`http` is the client's HTTP library. `requests` holds each body that was sent."""

    def __init__(self, script, http=None):
        self.script, self.requests, self._http = script, [], http

    def on(self, http):
        """The same provider, for a client with this HTTP library."""
        twin = copy.copy(self)
        twin._http = http
        return twin

    def client(self):
        return self._http.Client(transport=self._http.MockTransport(self._respond))

    def async_client(self):
        return self._http.AsyncClient(transport=self._http.MockTransport(self._respond))

    @contextlib.contextmanager
    def serving(self):
        """On loopback, at `url`, for clients that take no transport."""
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.reply(*answer(self.path, self.rfile.read(int(self.headers["content-length"]))))

            def do_GET(self):
                """Gemini's client asks about its model."""
                self.reply("application/json", '{"outputTokenLimit": 9}')

            def reply(self, kind, text):
                self.send_response(200)
                self.send_header("content-type", kind)
                self.send_header("content-length", str(len(text.encode())))
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            self.url = f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield self
            finally:
                server.shutdown()

    def _respond(self, request):
        kind, text = self._answer(request.url.path, request.content)
        return self._http.Response(200, text=text, headers={"content-type": kind})

    def _answer(self, path, content):
        body = json.loads(content)
        self.requests.append(body)
        text, calls = self.script.reply([t for key in _PROMPT_KEYS for t in _texts(body.get(key))])
        speak = next(speak for part, speak in _FORMATS.items() if part in path)
        whole, events = speak(text, [(uuid.uuid4().hex, *call) for call in calls])
        if not (body.get("stream") and events):
            return "application/json", json.dumps(whole)
        return "text/event-stream", "".join(
            (f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n"
            for e in events
        )


def _texts(content):
    if isinstance(content, str):
        yield content
    elif isinstance(content, list):
        for part in content:
            yield from _texts(part)
    elif isinstance(content, dict):
        for key in _TEXT_KEYS:
            yield from _texts(content.get(key))


def _openai(text, calls):
    tool_calls = [
        {"index": i, "id": id_, "type": "function", "function": function}
        for i, (id_, name, arguments) in enumerate(calls)
        for function in [{"name": name, "arguments": json.dumps(arguments)}]
    ]
    message = {"role": "assistant", "content": text or None, "tool_calls": tool_calls or None}
    deltas = [message] if calls else [{**message, "content": piece} for piece in _pieces(text)]

    def body(kind, **choice):
        choices = [{"index": 0, "finish_reason": None, **choice}]
        return {"id": "1", "object": kind, "created": 0, "model": "m", "choices": choices}

    events = [body("chat.completion.chunk", delta=delta) for delta in deltas]
    events.append(body("chat.completion.chunk", delta={}, finish_reason="stop"))
    return body("chat.completion", message=message, finish_reason="stop"), events


def _anthropic(text, calls):
    blocks = [{"type": "tool_use", "id": i, "name": name, "input": args} for i, name, args in calls]
    blocks = blocks or [{"type": "text", "text": text}]
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    usage = {"usage": {"input_tokens": 1, "output_tokens": 1}}
    message = {
        "id": uuid.uuid4().hex,
        "type": "message",
        "role": "assistant",
        "model": "m",
        **usage,
    }
    events = [{"type": "message_start", "message": {**message, "content": []}}]
    for index, block in enumerate(blocks):
        if calls:
            start = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        else:
            start = {**block, "text": ""}
            deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(text)]
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": stop, **usage}, {"type": "message_stop"}]
    return {**message, **stop, "content": blocks}, events


def _pieces(text):
    return [text[:3], text[3:]]


def _responses(text, calls):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    output = [
        {"type": "function_call", "call_id": id_, "name": name, "arguments": json.dumps(arguments)}
        for id_, name, arguments in calls
    ] or [{"type": "message", "id": "msg_1", "role": "assistant", "content": content}]
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    return {"id": f"resp_{uuid.uuid4().hex}", "model": "m", "output": output, "usage": usage}, None


def _ollama(text, calls):
    """Its calls have no ids."""
    tool_calls = [{"function": {"name": name, "arguments": args}} for _, name, args in calls]
    message = {"role": "assistant", "content": text, "tool_calls": tool_calls}
    return {"model": "m", "done": True, "done_reason": "stop", "message": message}, None


def _bedrock(text, calls):
    uses = [{"toolUse": {"toolUseId": i, "name": name, "input": args}} for i, name, args in calls]
    return {
        "output": {"message": {"role": "assistant", "content": uses or [{"text": text}]}},
        "stopReason": "tool_use" if calls else "end_turn",
        "usage": {"inputTokens": 1, "outputTokens": 1, "totalTokens": 2},
        "metrics": {"latencyMs": 1},
    }, None


def _gemini(text, calls):
    """Nor have these."""
    parts = [{"functionCall": {"name": name, "args": args}} for _, name, args in calls]
    content = {"role": "model", "parts": parts or [{"text": text}]}
    return {"candidates": [{"content": content, "finishReason": "STOP"}]}, None


_FORMATS = {
    "/chat/completions": _openai,
    "/responses": _responses,
    "/messages": _anthropic,
    "/invoke": _anthropic,
    "/api/chat": _ollama,
    "/converse": _bedrock,
    ":generateContent": _gemini,
}
