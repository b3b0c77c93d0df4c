"""`search`, `read` and `report_helpful_ids` as LlamaIndex tools.

There is no `from __future__ import annotations` here: it would stop `ctx` being injected.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.schema import NodeWithScore
from llama_index.core.tools import FunctionTool, ToolMetadata
from llama_index.core.tools.tool_spec.base import SPEC_FUNCTION_TYPE, BaseToolSpec
from llama_index.core.workflow import Context

from sid import Selector
from sid._agents import tools
from sid._agents.conversation import Conversation, ToolResult, check_model_query
from sid._agents.hits import Hit
from sid._agents.presenter import Presenter
from sid._agents.schemas import ReadInput, ReportInput, SearchInput
from sid._checks import brief_repr
from sid._selection.selectors import AGENT_BUDGET
from sid_llamaindex._nodes import to_hits, to_node
from sid_llamaindex._scope import conversation_of


class Views(tuple[NodeWithScore, ...]):
    """The source nodes, for `ToolOutput.raw_output`. As text, for the model, it is their views.

    `FunctionTool` would take an empty list for a list of content blocks, and lose the text.
    """

    _text: str

    @classmethod
    def of(cls, nodes: Iterable[NodeWithScore], text: str) -> "Views":
        views = cls(nodes)
        views._text = text
        return views

    def __str__(self) -> str:
        return self._text


class SidToolSpec(BaseToolSpec):
    """`search` and `read`, which find their documents through the running agent's memory.

    Args:
        retriever: One retriever, or several by name, which become `search_<name>`.
        description: What is searched, as in "the billing FAQ"; by name, for several.
        selector: Which parts of the hits to show. The default is `sid.Passages`.
        display_fields: The metadata keys that the model may see. The default is `["title"]`.
        language: The language of the documents and queries.
        report_helpful_ids: Adds a tool that ends the run with the nodes that help.
    """

    def __init__(
        self,
        retriever: BaseRetriever | Mapping[str, BaseRetriever] | None = None,
        *,
        description: str | Mapping[str, str] | None = None,
        selector: Selector | None = None,
        display_fields: Iterable[str] | None = None,
        language: str = "english",
        report_helpful_ids: bool = False,
    ) -> None:
        self._presenter = Presenter(selector, display_fields, language, AGENT_BUDGET)
        searches: dict[tools.SearchTool, Any] = tools.search_tools(retriever, description)
        self._tools: dict[str, tuple[Callable[..., Awaitable[Views]], ToolMetadata]] = {}
        for (name, about), own in searches.items():
            self._tools[name] = self._search_with(own), ToolMetadata(about, name, SearchInput)
        self._tools[tools.READ] = (
            self.read,
            ToolMetadata(tools.READ_DESCRIPTION, tools.READ, ReadInput),
        )
        if report_helpful_ids:
            metadata = ToolMetadata(tools.REPORT_DESCRIPTION, tools.REPORT, ReportInput, True)
            self._tools[tools.REPORT] = self.report_helpful_ids, metadata
        self.spec_functions = list(self._tools)

    def to_tool_list(
        self,
        spec_functions: list[SPEC_FUNCTION_TYPE] | None = None,
        func_to_metadata_mapping: dict[str, ToolMetadata] | None = None,
    ) -> list[FunctionTool]:
        result = []
        for name in map(str, spec_functions or self.spec_functions):
            if name not in self._tools:
                raise ValueError(
                    f"no tool is named {brief_repr(name)}; there are {list(self._tools)}"
                )
            function, metadata = self._tools[name]
            metadata = (func_to_metadata_mapping or {}).get(name, metadata)
            result.append(FunctionTool(async_fn=function, metadata=metadata))
        return result

    async def views(self, ctx: Context, query: str, nodes: Iterable[NodeWithScore]) -> Views:
        """What your own search tool returns."""
        nodes = list(nodes)
        hits = to_hits(nodes)
        result = await _answer(ctx, lambda own: own.search(self._presenter, query, hits))
        return Views.of(nodes, result.text)

    async def read(self, ctx: Context, id: str) -> Views:
        return _as_views(await _answer(ctx, lambda own: own.read(id)))

    async def report_helpful_ids(self, ctx: Context, ids: list[str]) -> Views:
        return _as_views(await _answer(ctx, lambda own: own.report(ids)))

    def _search_with(self, retriever: BaseRetriever) -> Callable[..., Awaitable[Views]]:
        if not isinstance(retriever, BaseRetriever):
            raise TypeError(
                f"expected a retriever, such as index.as_retriever(); got {brief_repr(retriever)}"
            )

        async def search(ctx: Context, query: str) -> Views:
            check_model_query(query)
            return await self.views(ctx, query, await retriever.aretrieve(query))

        return search


async def _answer(ctx: Context, act: Callable[[Conversation], ToolResult]) -> ToolResult:
    """The agent turns a `ToolCallError` into a tool result marked as an error."""
    async with conversation_of(ctx) as conversation:
        return await asyncio.to_thread(act, conversation)


def _as_views(result: ToolResult) -> Views:
    return Views.of((to_node(Hit.of(record)) for record in result.records), result.text)
