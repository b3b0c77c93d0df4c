"""`search`, `read` and `report_helpful_ids` as LangChain tools."""

from collections.abc import Callable, Iterable
from typing import Any

from langchain.tools import ToolRuntime
from langchain_core.callbacks import BaseCallbackManager
from langchain_core.documents import Document
from langchain_core.messages import ToolMessage
from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import RunnableConfig, patch_config, run_in_executor
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel

from sid._agents import tools
from sid._agents.conversation import Conversation, ToolResult, check_model_query
from sid._agents.presenter import Presenter
from sid._agents.schemas import ReadInput, ReportInput, SearchInput
from sid._errors import ToolCallError
from sid_langchain._artifacts import is_long_and_held, make_artifact
from sid_langchain._documents import to_hits
from sid_langchain._scope import Place, Scopes, messages_in_graph, messages_of

Output = tuple[str, dict[str, Any]]
# `ToolNode` injects the runtime by this exact annotation. A direct call has none.
_NO_RUNTIME: Any = None


class Toolkit:
    def __init__(self, scopes: Scopes, presenter: Presenter) -> None:
        self._scopes = scopes
        self._presenter = presenter

    def views(
        self, query: str, documents: Iterable[Document], config: RunnableConfig, runtime: Any
    ) -> Output:
        hits = to_hits(documents)
        return self._answer(config, runtime, lambda own: own.search(self._presenter, query, hits))

    def search_tool(self, spec: tools.SearchTool, retriever: RetrieverLike) -> BaseTool:
        def search(
            query: str,
            config: RunnableConfig,
            callbacks: BaseCallbackManager | None = None,
            runtime: ToolRuntime[Any, Any] = _NO_RUNTIME,
        ) -> Output:
            documents = retriever.invoke(_checked(query), patch_config(config, callbacks=callbacks))
            return self.views(query, documents, config, runtime)

        async def asearch(
            query: str,
            config: RunnableConfig,
            callbacks: BaseCallbackManager | None = None,
            runtime: ToolRuntime[Any, Any] = _NO_RUNTIME,
        ) -> Output:
            own_config = patch_config(config, callbacks=callbacks)
            documents = await retriever.ainvoke(_checked(query), own_config)
            return await run_in_executor(None, self.views, query, documents, config, runtime)

        return _tool(spec.name, spec.description, SearchInput, search, coroutine=asearch)

    def read_tool(self) -> BaseTool:
        def read(
            id: str, config: RunnableConfig, runtime: ToolRuntime[Any, Any] = _NO_RUNTIME
        ) -> Output:
            return self._answer(config, runtime, lambda own: own.read(id), is_read=True)

        return _tool(tools.READ, tools.READ_DESCRIPTION, ReadInput, read)

    def report_tool(self) -> BaseTool:
        def report(
            ids: list[str], config: RunnableConfig, runtime: ToolRuntime[Any, Any] = _NO_RUNTIME
        ) -> Output:
            return self._answer(config, runtime, lambda own: own.report(ids))

        return _tool(
            tools.REPORT, tools.REPORT_DESCRIPTION, ReportInput, report, return_direct=True
        )

    def _answer(
        self,
        config: RunnableConfig,
        runtime: Any,
        act: Callable[[Conversation], ToolResult],
        *,
        is_read: bool = False,
    ) -> Output:
        place = Place.of(config)
        messages = messages_of(runtime.state) if runtime else messages_in_graph(config)
        with self._scopes.conversation(place, messages) as own:
            try:
                text, records = act(own)
            except ToolCallError as mistake:
                raise ToolException(str(mistake)) from None
        run = None if place.thread else own.family.token
        stored_elsewhere = self._scopes.holds_documents(place) or (
            is_read and is_long_and_held(records[0], messages)
        )
        return text, make_artifact(records, run, with_documents=not stored_elsewhere)


def _checked(query: str) -> str:
    try:
        check_model_query(query)
    except ToolCallError as mistake:
        raise ToolException(str(mistake)) from None
    return query


class _Tool(StructuredTool):
    """Every result has an artifact, as the response format promises: a mistake's too."""

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return _with_artifact(super().invoke(input, config, **kwargs))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return _with_artifact(await super().ainvoke(input, config, **kwargs))


def _with_artifact(result: Any) -> Any:
    if isinstance(result, ToolMessage) and result.artifact is None:
        result.artifact = make_artifact([], None, with_documents=False)
    return result


def _tool(
    name: str, description: str, schema: type[BaseModel], func: Callable[..., Output], **more: Any
) -> BaseTool:
    return _Tool(
        name=name,
        description=description,
        args_schema=schema,
        func=func,
        response_format="content_and_artifact",
        handle_tool_error=True,
        **more,
    )
