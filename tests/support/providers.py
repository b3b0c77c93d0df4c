"""The OpenAI and Anthropic wire formats, on a mock transport, with replies from a script."""

import json
import uuid


class Provider:
    """`http` is the client's HTTP library. `requests` holds each body that was sent."""

    def __init__(self, script, http):
        self.script, self.requests, self._http = script, [], http

    def client(self):
        return self._http.Client(transport=self._http.MockTransport(self._respond))

    def async_client(self):
        return self._http.AsyncClient(transport=self._http.MockTransport(self._respond))

    def _respond(self, request):
        body = json.loads(request.content)
        self.requests.append(body)
        text, calls = self.script.reply(list(_texts(body["messages"])))
        speak = _anthropic if request.url.path.endswith("/messages") else _openai
        whole, events = speak(text, [(uuid.uuid4().hex, *call) for call in calls])
        if not body.get("stream"):
            return self._http.Response(200, json=whole)
        stream = "".join(
            (f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n"
            for e in events
        )
        return self._http.Response(200, text=stream, headers={"content-type": "text/event-stream"})


def _texts(content):
    if isinstance(content, str):
        yield content
    for part in content if isinstance(content, list) else ():
        yield from _texts(part.get("content") or part.get("text"))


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
