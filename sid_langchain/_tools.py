"""`search`, `read` and `report_helpful_ids` as LangChain tools."""

from collections.abc import Callable, Iterable
from typing import Any

from langchain.tools import ToolRuntime
from langchain_core.callbacks import BaseCallbackManager, Callbacks
from langchain_core.documents import Document
from langchain_core.messages import ToolMessage
from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import Runnable, RunnableConfig, patch_config
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.vectorstores import VectorStoreRetriever

from sid import ToolCallError
from sid.adapters import Exchange, Presenter, Result, SearchCall, Tool, arguments_model, in_thread
from sid_langchain._calls import Call
from sid_langchain._documents import to_hits
from sid_langchain._entries import Entry
from sid_langchain._recording import record_result
from sid_langchain._retrievers import SidRetriever
from sid_langchain._sessions import Sessions
from sid_langchain._traces import report_savings

Output = tuple[str, Entry]
# `ToolNode` injects the runtime by this exact annotation. A direct call has none.
_NO_RUNTIME: Any = None


class Toolkit:
    def __init__(self, sessions: Sessions, presenter: Presenter) -> None:
        self._sessions = sessions
        self._presenter = presenter

    def build(self, tool: Tool[RetrieverLike]) -> BaseTool:
        run, arun = self._searching(tool) if tool.kind == "search" else self._answering(tool)
        return SidTool(
            name=tool.name,
            description=tool.description,
            args_schema=arguments_model(tool),
            func=run,
            coroutine=arun,
            return_direct=tool.kind == "report",
            response_format="content_and_artifact",
            handle_tool_error=True,
        )

    def _searching(self, tool: Tool[RetrieverLike]) -> tuple[Callable[..., Any], ...]:
        retriever = _checked(tool.retriever)

        def start(arguments: dict[str, Any]) -> tuple[SearchCall, dict[str, Any]]:
            call: SearchCall = _as_tool_error(SearchCall.of, tool, arguments)
            takes_k = call.limit and isinstance(retriever, VectorStoreRetriever)
            return call, {"k": call.limit} if takes_k else {}

        def search(
            *first: str,
            config: RunnableConfig,
            callbacks: BaseCallbackManager | None = None,
            runtime: ToolRuntime[Any, Any] = _NO_RUNTIME,
            **arguments: Any,
        ) -> Output:
            call, options = start(_named(tool, first, arguments))
            config = patch_config(config, callbacks=callbacks)
            return self.views(
                call, retriever.invoke(call.query, config, **options), config, runtime
            )

        async def asearch(
            *first: str,
            config: RunnableConfig,
            callbacks: BaseCallbackManager | None = None,
            runtime: ToolRuntime[Any, Any] = _NO_RUNTIME,
            **arguments: Any,
        ) -> Output:
            call, options = start(_named(tool, first, arguments))
            config = patch_config(config, callbacks=callbacks)
            documents = await retriever.ainvoke(call.query, config, **options)
            return await in_thread(self.views, call, documents, config, runtime)

        return search, asearch

    def _answering(self, tool: Tool[RetrieverLike]) -> tuple[Callable[..., Any], ...]:
        def answer(
            *first: str,
            config: RunnableConfig,
            runtime: ToolRuntime[Any, Any] = _NO_RUNTIME,
            **arguments: Any,
        ) -> Output:
            arguments = _named(tool, first, arguments)
            result, entry = self._run(config, runtime, lambda own: own.answer(tool, arguments))
            return result.text, {**entry, "verbatim": True}

        async def aanswer(
            *first: str,
            config: RunnableConfig,
            runtime: ToolRuntime[Any, Any] = _NO_RUNTIME,
            **arguments: Any,
        ) -> Output:
            return await in_thread(
                lambda: answer(*first, config=config, runtime=runtime, **arguments)
            )

        return answer, aanswer

    def views(
        self, call: SearchCall, documents: Iterable[Document], config: RunnableConfig, runtime: Any
    ) -> Output:
        hits = to_hits(documents)
        result, entry = self._run(config, runtime, lambda own: own.search(call, hits))
        callbacks: Callbacks = config.get("callbacks")
        report_savings(callbacks, result, self._presenter)
        return result.text, entry

    def _run(
        self, config: RunnableConfig, runtime: Any, act: Callable[[Exchange], Result]
    ) -> tuple[Result, Entry]:
        call = Call.within(config, runtime.state if runtime else None)
        session = self._sessions.of_call(call) if call else self._sessions.without_graph(config)
        result: Result = _as_tool_error(act, exchange := session.exchange(self._presenter))
        if call:
            entry = record_result(call, session, result)
        else:
            # Nothing will say what reached a model, so a result counts once it is handed over.
            exchange.family.note_shown(result.shown)
            entry = session.add_entry(result.records, ids=result.ids)
            entry = {**entry, "documents": session.packed(result.ids)}
        session.keep()
        return result, entry


def _named(tool: Tool[Any], first: tuple[str, ...], arguments: dict[str, Any]) -> dict[str, Any]:
    """A tool that is invoked with a lone string gets it by position."""
    return dict(zip(tool.parameters, first, strict=False)) | arguments


def _as_tool_error(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except ToolCallError as error:
        raise ToolException(str(error)) from None


def _checked(retriever: RetrieverLike | None) -> RetrieverLike:
    if isinstance(retriever, SidRetriever):
        raise TypeError("SidMiddleware makes the views itself: pass the SidRetriever's .retriever")
    if not isinstance(retriever, Runnable):
        raise TypeError(
            f"expected a retriever, such as store.as_retriever(); got {retriever!r:.100}"
        )
    return retriever


class SidTool(StructuredTool):
    """Every result has an artifact, as the response format promises: a faulty call's too."""

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return _with_artifact(super().invoke(input, config, **kwargs))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return _with_artifact(await super().ainvoke(input, config, **kwargs))


def _with_artifact(result: Any) -> Any:
    if isinstance(result, ToolMessage) and result.artifact is None:
        result.artifact = {"ids": []}
    return result
