"""The middleware that gives an agent its tools, its fork and true markers."""

import dataclasses
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.tools import ToolRuntime
from langchain.tools.tool_node import ToolCallRequest
from langchain_core.documents import Document
from langchain_core.messages import AIMessage
from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import Runnable, RunnableConfig, run_in_executor
from langgraph.store.base import BaseStore

from sid import Citation, DocumentCache, Report, Selector, report
from sid._agents.conversation import Conversation
from sid._agents.hits import Hit
from sid._agents.presenter import Presenter
from sid._agents.tools import REPORT, search_tools
from sid._checks import brief_repr
from sid._report import Transcript
from sid._selection.selectors import AGENT_BUDGET
from sid.stores._family import Store
from sid_langchain._artifacts import RUN_KEY, artifact_of
from sid_langchain._documents import to_document
from sid_langchain._masking import Prompt
from sid_langchain._model import MaskingRequest
from sid_langchain._retrievers import SidRetriever
from sid_langchain._scope import Place, Scopes, history_of, messages_of
from sid_langchain._tools import Output, Toolkit


class SidMiddleware(AgentMiddleware[Any, Any, Any]):
    """Brings `search` and `read`, and masks repeats in what the model is sent.

    Args:
        retriever: One retriever, or several by name, which become `search_<name>`.
        description: What is searched, as in "the billing FAQ"; by name, for several.
        selector: Which parts of the hits to show. The default is `sid.Passages`.
        display_fields: The metadata keys that the model may see. The default is `["title"]`.
        language: The language of the documents and queries.
        store: Where threads keep their documents, in place of the checkpoint.
        mask: Forces or forbids masking. By default it is on where the prompt arrives whole.
        report_helpful_ids: Adds a tool that ends the run with the documents that help.
    """

    def __init__(
        self,
        retriever: RetrieverLike | Mapping[str, RetrieverLike] | None = None,
        *,
        description: str | Mapping[str, str] | None = None,
        selector: Selector | None = None,
        display_fields: Iterable[str] | None = None,
        language: str = "english",
        store: Store | BaseStore | None = None,
        mask: bool | None = None,
        report_helpful_ids: bool = False,
    ) -> None:
        self._mask = mask
        self._language = language
        self._scopes = Scopes(store)
        presenter = Presenter(selector, display_fields, language, AGENT_BUDGET)
        self._toolkit = Toolkit(self._scopes, presenter)
        searches: dict[Any, RetrieverLike] = search_tools(retriever, description)
        self.tools = [
            *(self._toolkit.search_tool(spec, _checked(own)) for spec, own in searches.items()),
            self._toolkit.read_tool(),
            *([self._toolkit.report_tool()] if report_helpful_ids else []),
        ]

    def views(
        self, query: str, documents: Iterable[Document], runtime: ToolRuntime[Any, Any]
    ) -> Output:
        """What your own search tool returns, with `response_format="content_and_artifact"`."""
        return self._toolkit.views(query, documents, runtime.config, runtime)

    async def aviews(
        self, query: str, documents: Iterable[Document], runtime: ToolRuntime[Any, Any]
    ) -> Output:
        return await run_in_executor(None, self.views, query, documents, runtime)

    def cache_for(
        self, state: Any, config: RunnableConfig | None = None, *, store: BaseStore | None = None
    ) -> DocumentCache:
        """This agent's fork: the conversation's documents, and what `state` displays of them.

        Here and below, `store` is the graph's, for a call from outside the graph.
        """
        with self._conversation(state, config, store) as conversation:
            return conversation.fork(self._language)

    def citations(
        self,
        state: Any,
        config: RunnableConfig | None = None,
        *,
        text: str | None = None,
        store: BaseStore | None = None,
    ) -> list[Citation[Document]]:
        """The references in `text`, which by default is the model's last message."""
        if text is None:
            answers = [message for message in messages_of(state) if isinstance(message, AIMessage)]
            text = answers[-1].text if answers else ""
        with self._conversation(state, config, store) as conversation:
            return conversation.citations(text, to_document)

    def helpful_documents(
        self, state: Any, config: RunnableConfig | None = None, *, store: BaseStore | None = None
    ) -> list[Document]:
        """The Documents of the `report_helpful_ids` call that ended the run, best first."""
        ids: list[str] = []
        for message in messages_of(state):
            if message.type == "human":
                ids = []
            elif message.name == REPORT and (artifact := artifact_of(message)):
                ids = artifact["ids"]
        with self._conversation(state, config, store) as conversation:
            return [to_document(Hit.of(record)) for record in conversation.report(ids).records]

    def report(
        self,
        state: Any,
        config: RunnableConfig | None = None,
        *,
        others: Mapping[str, Any] | None = None,
        count_tokens: Callable[[str], int] | None = None,
        store: BaseStore | None = None,
    ) -> Report:
        """What this agent was shown, beside the states of any `others`, by name."""
        agents = {}
        for name, own in {"agent": state, **(others or {})}.items():
            prompt = Prompt.of(messages_of(own))
            cache = self.cache_for(own, config, store=store)
            agents[name] = Transcript(prompt.texts, prompt.verbatim, cache, self._mask is not False)
        return report(agents, count_tokens=count_tokens)

    def delete_documents(self, config: RunnableConfig, *, store: BaseStore | None = None) -> None:
        """Delete a thread's documents from the store and this process. Checkpoints stay."""
        self._scopes.delete(Place.of(config), store)

    def _conversation(
        self, state: Any, config: RunnableConfig | None, store: BaseStore | None
    ) -> AbstractContextManager[Conversation]:
        return self._scopes.conversation(Place.of(config), messages_of(state), store)

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ModelResponse[Any]:
        run = self._share(Place.within(request.runtime), request.state)
        return _tagged(handler(MaskingRequest.of(request, self._mask)), run)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        run = await run_in_executor(None, self._share, Place.within(request.runtime), request.state)
        return _tagged(await handler(MaskingRequest.of(request, self._mask)), run)

    # A run that resumes after an interrupt may call a sub-agent before it calls the model.
    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        self._share(Place.of(request.runtime.config), request.state)
        return handler(request)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        await run_in_executor(None, self._share, Place.of(request.runtime.config), request.state)
        return await handler(request)

    def _share(self, place: Place, state: Any) -> str | None:
        """Let sub-agents have this agent's ids. With no thread, return the run's token."""
        messages = messages_of(state)
        with self._scopes.live(place, messages) as family:
            family.reserve_mentions(history_of(messages))
        return None if place.thread else family.token


def _tagged(response: ModelResponse[Any], run: str | None) -> ModelResponse[Any]:
    """With no thread, this is how `citations` later finds what sub-agents found."""
    if run is None:
        return response
    tagged = [
        message.model_copy(
            update={"response_metadata": {**message.response_metadata, RUN_KEY: run}}
        )
        for message in response.result
    ]
    return dataclasses.replace(response, result=tagged)


def _checked(retriever: RetrieverLike) -> RetrieverLike:
    if isinstance(retriever, SidRetriever):
        raise TypeError("SidMiddleware makes the views itself: pass the SidRetriever's .retriever")
    if not isinstance(retriever, Runnable):
        raise TypeError(
            f"expected a retriever, such as store.as_retriever(); got {brief_repr(retriever)}"
        )
    return retriever
