"""The middleware that gives an agent its tools, its conversation and true markers."""

import contextlib
import dataclasses
import logging
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from typing import Any

from langchain.agents.middleware import (
    AgentMiddleware,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
)
from langchain.tools import ToolRuntime
from langchain.tools.tool_node import ToolCallRequest
from langchain_core.documents import Document
from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.tools import BaseTool
from langgraph.store.base import BaseStore
from langgraph.types import Command

from sid import Selector
from sid.adapters import Presenter, SearchCall, define_tools, in_thread, name_clash
from sid.stores import Store
from sid_langchain import _compat, _entries, _recording
from sid_langchain._calls import Call
from sid_langchain._model import MaskingRequest
from sid_langchain._prompt import Prompt
from sid_langchain._questions import Questions
from sid_langchain._session import Session
from sid_langchain._sessions import OF_REPLY, Sessions
from sid_langchain._state import CHANNEL, SidState
from sid_langchain._tools import Output, SidTool, Toolkit
from sid_langchain._wrapping import Watcher, Wrap, WrappedCall, wrapped_tools

_log = logging.getLogger("sid")
_Response = ModelResponse[Any] | ExtendedModelResponse[Any]


class SidMiddleware(Questions, AgentMiddleware[SidState, Any, Any]):
    """Brings `search` and `read`, turns other tools' results into views, and masks repeats.

    Args:
        retriever: One retriever, or several by name, which become `search_<name>`.
        wrap: The agent's own tools whose results become views, or their names. In a mapping, a name
            may have a function from the tool's output to Documents, or to `None` to leave it be.
        description: What is searched, as in "the billing FAQ"; by name, for several.
        selector: Which parts of the hits to show. The default is `sid.Passages()`.
        display_fields: The metadata keys that the model may see. The default is `["title"]`.
        identity_fields: The metadata keys that, with its text, say which document a hit is.
        language: The language of the documents. By default it is detected for each.
        max_tokens: A cap on each whole result, markup included.
        count_tokens: Counts a text's tokens. Without it, the cap uses a high estimate.
        store: Where threads keep their documents, in place of the graph's store or checkpoint.
        mask: Forces or forbids masking. By default it is on where the prompt arrives whole.
        search_arguments: Which of `"limit"` and `"snippet_size"` the model may give a search.
        report_helpful_ids: Adds a tool that ends the run with the documents that help.
        tool_names: Other names for the tools, by their default names.
        tool_descriptions: Other descriptions for the tools, by their default names.
    """

    state_schema = SidState

    def __init__(
        self,
        retriever: RetrieverLike | Mapping[str, RetrieverLike] | None = None,
        *,
        wrap: Wrap | None = None,
        description: str | Mapping[str, str] | None = None,
        selector: Selector | None = None,
        display_fields: Iterable[str] | None = None,
        identity_fields: Iterable[str] | None = None,
        language: str | None = None,
        max_tokens: int | None = None,
        count_tokens: Callable[[str], int] | None = None,
        store: Store | BaseStore | None = None,
        mask: bool | None = None,
        search_arguments: Iterable[str] = (),
        report_helpful_ids: bool = False,
        tool_names: Mapping[str, str] | None = None,
        tool_descriptions: Mapping[str, str] | None = None,
    ) -> None:
        self._mask = mask
        self._sessions = Sessions(store)
        self._presenter = Presenter(
            selector=selector,
            display_fields=display_fields,
            identity_fields=identity_fields,
            language=language,
            max_tokens=max_tokens,
            count_tokens=count_tokens,
            can_read=True,
        )
        tools = define_tools(
            retriever,
            description=description,
            search_arguments=search_arguments,
            report_helpful_ids=report_helpful_ids,
            tool_names=tool_names,
            tool_descriptions=tool_descriptions,
        )
        self._toolkit = Toolkit(self._sessions, self._presenter)
        self.tools = list(map(self._toolkit.build, tools))
        self._kinds = {tool.name: tool.kind for tool in tools}
        self._wrapped = wrapped_tools(wrap)
        self._not_yet_met = set(self._wrapped)
        if clashes := self._wrapped.keys() & self._kinds.keys():
            raise name_clash(min(clashes))

    def views(
        self, query: str, documents: Iterable[Document], runtime: ToolRuntime[Any, Any]
    ) -> Output:
        """What your own search tool returns, with `response_format="content_and_artifact"`.

        Args:
            query: What was searched for.
            documents: The hits, best first.
            runtime: The tool's own.
        """
        return self._toolkit.views(SearchCall(query), documents, runtime.config, runtime)

    async def aviews(
        self, query: str, documents: Iterable[Document], runtime: ToolRuntime[Any, Any]
    ) -> Output:
        """The async twin of `views`."""
        return await in_thread(self.views, query, documents, runtime)

    def subagents(self, *specs: Mapping[str, Any]) -> list[Any]:
        """For `create_deep_agent(subagents=...)`: the sub-agents, each with this middleware.

        Args:
            specs: Your own sub-agents. The general-purpose one is added unless it is among them.
        """
        from deepagents.middleware.subagents import GENERAL_PURPOSE_SUBAGENT as general

        def equipped(spec: Mapping[str, Any]) -> Mapping[str, Any]:
            middleware = spec.get("middleware", [])
            is_built = "runnable" in spec or "graph_id" in spec
            if is_built or any(isinstance(each, SidMiddleware) for each in middleware):
                return spec
            return {**spec, "middleware": [*middleware, self]}

        has_general = any(spec["name"] == general["name"] for spec in specs)
        return [equipped(spec) for spec in (specs if has_general else (general, *specs))]

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> _Response:
        call, session = self._before_model(request, ensure_config())
        with self._masking(request, session) as masking:
            return self._after_model(call, session, masking, handler(masking))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> _Response:
        call, session = await in_thread(self._before_model, request, _compat.config_of_node())
        with self._masking(request, session) as masking:
            response = await handler(masking)
            return await in_thread(self._after_model, call, session, masking, response)

    def _before_model(
        self, request: ModelRequest[Any], config: RunnableConfig
    ) -> tuple[Call, Session]:
        self._check_tools([tool for tool in request.tools if isinstance(tool, BaseTool)])
        call = Call(config, request.runtime, request.state)
        return call, self._sessions.of_call(call)

    def _check_tools(self, tools: list[BaseTool]) -> None:
        for tool in tools:
            if tool.name in self._kinds and not isinstance(tool, SidTool):
                raise name_clash(tool.name)
        if missing := self._not_yet_met - {tool.name for tool in tools}:
            _log.warning("wrap names %s, but the agent has no such tool.", sorted(missing))
        self._not_yet_met = set()

    @contextlib.contextmanager
    def _masking(self, request: ModelRequest[Any], session: Session) -> Iterator[MaskingRequest]:
        masking = MaskingRequest.of(request, self._mask)
        with session.in_flight(lambda: Prompt.of(request.messages).texts):
            yield masking

    def _after_model(
        self, call: Call, session: Session, request: MaskingRequest, response: ModelResponse[Any]
    ) -> _Response:
        entry, for_channel = _recording.record_reply(call, session, request.sent_texts())
        messages = list(response.result)
        if messages:
            messages[0] = _entries.carrying(messages[0], entry)
            OF_REPLY.set(messages[0], session)
        session.keep()
        response = dataclasses.replace(response, result=messages)
        if not for_channel:
            return response
        return ExtendedModelResponse(response, Command(update={CHANNEL: for_channel}))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        if (call := Call.within(request.runtime.config, request.state)) is None:
            return handler(request)
        session, watcher = self._before_tool(call), Watcher()
        try:
            with self._watching(request, watcher) as watched:
                result = handler(watched)
        except Exception:
            _recording.set_aside(call, session)
            raise
        return self._after_tool(request, call, session, watcher, result)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        if (call := Call.within(request.runtime.config, request.state)) is None:
            return await handler(request)
        session, watcher = await in_thread(self._before_tool, call), Watcher()
        try:
            with self._watching(request, watcher) as watched:
                result = await handler(watched)
        except Exception:
            await in_thread(_recording.set_aside, call, session)
            raise
        return await in_thread(self._after_tool, request, call, session, watcher, result)

    def _before_tool(self, call: Call) -> Session:
        # A run that resumes after an interrupt may call a sub-agent before it calls the model.
        session = self._sessions.of_call(call)
        _recording.take_up(call, session)
        return session

    def _watching(
        self, request: ToolCallRequest, watcher: Watcher
    ) -> contextlib.AbstractContextManager[ToolCallRequest]:
        is_wrapped = request.tool_call["name"] in self._wrapped
        return watcher.watching(request) if is_wrapped else contextlib.nullcontext(request)

    def _after_tool(
        self, request: ToolCallRequest, call: Call, session: Session, watcher: Watcher, result: Any
    ) -> Any:
        if (name := request.tool_call["name"]) in self._wrapped:
            wrapped = WrappedCall(
                request, call, session, self._presenter, self._wrapped[name], watcher
            )
            result = wrapped.with_views(result)
        _recording.finish_tool(call, session)
        session.keep()
        return result
