"""Turns the results of an agent's other tools into views."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any
from uuid import UUID

from langchain.tools.tool_node import ToolCallRequest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.tracers.context import register_configure_hook
from langgraph.types import Command

from sid.adapters import (
    Exchange,
    Presenter,
    Result,
    as_reply,
    is_worth_views,
    present_hits,
    present_quoted,
    present_reply,
    query_for,
)
from sid_langchain import _compat, _entries
from sid_langchain._calls import Call
from sid_langchain._documents import to_hits
from sid_langchain._recording import record_result
from sid_langchain._session import Session
from sid_langchain._traces import report_savings

ToDocuments = Callable[[Any], Iterable[Document] | None]
Wrap = Iterable[str | BaseTool | Callable[..., Any]] | Mapping[str, ToDocuments | None]


def wrapped_tools(wrap: Wrap | None) -> dict[str, ToDocuments | None]:
    if isinstance(wrap, str):
        raise TypeError(f"wrap must be a list of tools' names, not the string {wrap!r:.100}")
    functions = dict(wrap) if isinstance(wrap, Mapping) else dict.fromkeys(map(_name, wrap or ()))
    for name, function in functions.items():
        if not isinstance(name, str) or not (function is None or callable(function)):
            raise TypeError(f"wrap takes names, or maps names to functions; got {name!r:.100}")
    return functions


def _name(tool: Any) -> Any:
    return tool.name if isinstance(tool, BaseTool) else getattr(tool, "__name__", tool)


class Watcher(BaseCallbackHandler):
    """Sees what a tool retrieved and returned, before those were turned into text."""

    run_inline = True

    def __init__(self) -> None:
        self.output: Any = None
        self.content: Any = None
        self.retrieved: list[Document] = []

    @contextlib.contextmanager
    def watching(self, request: ToolCallRequest) -> Iterator[ToolCallRequest]:
        token = _WATCHER.set(self)
        try:
            if (tool := request.tool) is not None:
                has_artifact = tool.response_format == "content_and_artifact"
                tool = _compat.reporting_output(tool, lambda out: self._keep(out, has_artifact))
                request = request.override(tool=tool)
            yield request
        finally:
            _WATCHER.reset(token)

    def _keep(self, output: Any, has_artifact: bool) -> None:
        self.output = output[0] if has_artifact and isinstance(output, tuple) else output

    def on_retriever_end(self, documents: Sequence[Document], **kwargs: Any) -> None:
        # Of nested retrievers, the outermost ends last.
        self.retrieved = [*documents, *self.retrieved]

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        self.content = output.content if isinstance(output, ToolMessage) else None


_WATCHER = ContextVar[Watcher | None]("sid_watcher", default=None)
register_configure_hook(_WATCHER, inheritable=True)


@dataclasses.dataclass
class WrappedCall:
    request: ToolCallRequest
    call: Call
    session: Session
    presenter: Presenter
    to_documents: ToDocuments | None
    watcher: Watcher

    def with_views(self, result: Any) -> Any:
        # A post-processor inside the tool may have made them, or the result may be for a person.
        is_direct = self.request.tool is not None and self.request.tool.return_direct
        if is_direct or self.call.task in self.session.run.tasks_with_views:
            return result
        return list(map(self._within, result)) if isinstance(result, list) else self._within(result)

    def _within(self, result: Any) -> Any:
        if isinstance(result, ToolMessage):
            return self._replace(result)
        if not isinstance(result, Command) or not isinstance(result.update, dict):
            return result
        if not isinstance(messages := result.update.get("messages"), list):
            return result
        update = {**result.update, "messages": list(map(self._replace, messages))}
        return dataclasses.replace(result, update=update)

    def _replace(self, message: Any) -> Any:
        is_own = isinstance(message, ToolMessage) and message.status != "error"
        if not is_own or message.tool_call_id != self.request.tool_call["id"]:
            return message
        blocks = [message.content] if isinstance(message.content, str) else message.content
        texts = [text for text in map(_text_of, blocks) if text is not None]
        result = self._present(self.session.exchange(self.presenter), message, texts)
        if result is None:
            return message
        callbacks = self.call.config.get("callbacks")
        report_savings(callbacks, result, self.presenter, plain="\n".join(texts))
        others = [block for block in blocks if _text_of(block) is None]
        content = [{"type": "text", "text": result.text}, *others] if others else result.text
        entry = record_result(self.call, self.session, result)
        return _entries.carrying(message.model_copy(update={"content": content}), entry)

    def _present(self, exchange: Exchange, message: ToolMessage, texts: list[str]) -> Result | None:
        query = query_for(self.request.tool_call["args"], _earlier(self.call.messages))
        # If other middleware has changed the message, as by redacting it, only that counts.
        is_untouched = self.watcher.content == message.content
        output = self.watcher.output if is_untouched else message.content
        if self.to_documents and (is_untouched or isinstance(self.watcher.output, (str, Command))):
            documents = self.to_documents(output)
            return present_hits(exchange, query, to_hits(documents or ()))
        if documents := _documents_in(output):
            # The model would have been given their metadata too.
            hits = to_hits(documents)
            fields = [key for hit in hits for key in hit.metadata]
            return (
                present_hits(exchange, query, hits, fields=fields) if is_worth_views(hits) else None
            )
        known = to_hits(_documents_in(message.artifact) or self.watcher.retrieved)
        if known and len(texts) == 1 and (result := present_quoted(exchange, query, known, *texts)):
            return result
        is_data = isinstance(output, (dict, list)) and isinstance(message.content, str)
        return present_reply(exchange, query, output if is_data else as_reply(texts))


def _text_of(block: str | dict[str, Any]) -> str | None:
    if isinstance(block, str):
        return block
    return block.get("text") if block.get("type") == "text" else None


def _documents_in(value: Any) -> Sequence[Document]:
    items = value if isinstance(value, (list, tuple)) else [value]
    return items if all(isinstance(item, Document) for item in items) else ()


def _earlier(messages: Sequence[BaseMessage]) -> Iterator[object]:
    for message in reversed(messages):
        if isinstance(message, AIMessage):
            yield from (call["args"] for call in reversed(message.tool_calls))
        elif message.type == "human":
            yield str(message.text)
