"""`search`, `read` and `report_helpful_ids` as LlamaIndex tools.

There is no `from __future__ import annotations` here: it would stop `ctx` being injected.
"""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from llama_index.core.base.base_retriever import BaseRetriever
from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle
from llama_index.core.tools import FunctionTool, ToolMetadata
from llama_index.core.tools.tool_spec.base import SPEC_FUNCTION_TYPE, BaseToolSpec
from llama_index.core.workflow import Context

from sid import Selector
from sid.adapters import (
    Exchange,
    Presenter,
    Result,
    SearchCall,
    Tool,
    arguments_model,
    check_distinct,
    define_tools,
    in_thread,
)
from sid_llamaindex._nodes import to_hits, to_node
from sid_llamaindex._postprocessor import SidPostprocessor
from sid_llamaindex._runs import session_of
from sid_llamaindex._traces import report_savings
from sid_llamaindex._wrapping import Wrap, WrappedTool, wrapped_tools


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
    """`search`, `read`, and views for other tools. They find their documents through the memory.

    Args:
        retriever: One retriever, or several by name, which become `search_<name>`.
        wrap: The agent's own tools whose results become views. In a mapping, a tool may have a
            function from its raw output to nodes, or to `None` to leave it be.
        description: What is searched, as in "the billing FAQ"; by name, for several.
        node_postprocessors: Run on each search's nodes before views are made, as a reranker is.
        selector: Which parts of the hits to show. The default is `sid.Passages()`.
        display_fields: The metadata keys that the model may see. The default is those that
            LlamaIndex would show it.
        identity_fields: The metadata keys that, with its text, say which document a hit is.
        language: The language of the documents. By default it is detected for each.
        max_tokens: A cap on each whole result, markup included.
        count_tokens: Counts a text's tokens. Without it, the cap uses a high estimate.
        search_arguments: Which of `"limit"` and `"snippet_size"` the model may give a search.
        report_helpful_ids: Adds a tool that ends the run with the nodes that help.
        tool_names: Other names for the tools, by their default names.
        tool_descriptions: Other descriptions for the tools, by their default names.
    """

    def __init__(
        self,
        retriever: BaseRetriever | Mapping[str, BaseRetriever] | None = None,
        *,
        wrap: Wrap | None = None,
        description: str | Mapping[str, str] | None = None,
        node_postprocessors: Sequence[BaseNodePostprocessor] = (),
        selector: Selector | None = None,
        display_fields: Iterable[str] | None = None,
        identity_fields: Iterable[str] | None = None,
        language: str | None = None,
        max_tokens: int | None = None,
        count_tokens: Callable[[str], int] | None = None,
        search_arguments: Iterable[str] = (),
        report_helpful_ids: bool = False,
        tool_names: Mapping[str, str] | None = None,
        tool_descriptions: Mapping[str, str] | None = None,
    ) -> None:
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
        self._postprocessors = list(node_postprocessors or ())
        if any(isinstance(each, SidPostprocessor) for each in self._postprocessors):
            raise TypeError("SidToolSpec makes the views itself: leave SidPostprocessor out")
        built = [*wrapped_tools(wrap, self._presenter), *map(self._build, tools)]
        check_distinct(tool.metadata.get_name() for tool in built)
        self._tools = {tool.metadata.get_name(): tool for tool in built}
        self.spec_functions = list(self._tools)

    def to_tool_list(
        self,
        spec_functions: list[SPEC_FUNCTION_TYPE] | None = None,
        func_to_metadata_mapping: dict[str, ToolMetadata] | None = None,
    ) -> list[FunctionTool]:
        """The wrapped tools, then ours; or those named, with any other metadata, by name."""
        tools = []
        for name in map(str, spec_functions or self.spec_functions):
            if (tool := self._tools.get(name)) is None:
                raise ValueError(f"no tool is named {name!r:.100}; there are {list(self._tools)}")
            if metadata := (func_to_metadata_mapping or {}).get(name):
                if isinstance(tool, WrappedTool):
                    raise ValueError(f"give {name!r} its metadata before it is wrapped")
                tool = FunctionTool(async_fn=tool.async_fn, metadata=metadata)
            tools.append(tool)
        return tools

    async def views(self, ctx: Context, query: str, nodes: Iterable[NodeWithScore]) -> Views:
        """What your own search tool returns.

        Args:
            ctx: The tool's own.
            query: What was searched for.
            nodes: The hits, best first.
        """
        return await self._views(ctx, SearchCall(query), list(nodes))

    async def _views(self, ctx: Context, call: SearchCall, nodes: list[NodeWithScore]) -> Views:
        result = await self._run(ctx, lambda own: own.search(call, to_hits(nodes)))
        report_savings(result, self._presenter)
        return Views.of(nodes[: call.limit], result.text)

    def _build(self, tool: Tool[BaseRetriever]) -> FunctionTool:
        async def search(ctx: Context, **arguments: Any) -> Views:
            call = SearchCall.of(tool, arguments)
            return await self._views(ctx, call, await self._retrieve(tool.retriever, call))

        async def answer(ctx: Context, **arguments: Any) -> Views:
            result = await self._run(ctx, lambda own: own.answer(tool, arguments))
            return Views.of(map(to_node, result.hits), result.text)

        if tool.kind == "search" and not isinstance(tool.retriever, BaseRetriever):
            raise TypeError(
                f"expected a retriever, such as index.as_retriever(); got {tool.retriever!r:.100}"
            )
        is_direct = tool.kind == "report"
        metadata = ToolMetadata(tool.description, tool.name, arguments_model(tool), is_direct)
        return FunctionTool(async_fn=search if tool.kind == "search" else answer, metadata=metadata)

    async def _retrieve(self, retriever: Any, call: SearchCall) -> list[NodeWithScore]:
        if call.limit and call.limit > getattr(retriever, "similarity_top_k", call.limit):
            retriever = copy.copy(retriever)
            retriever.similarity_top_k = call.limit
        nodes: list[NodeWithScore] = await retriever.aretrieve(call.query)
        for postprocessor in self._postprocessors:
            nodes = await postprocessor.apostprocess_nodes(nodes, QueryBundle(call.query))
        return nodes

    async def _run(self, ctx: Context, act: Callable[[Exchange], Result]) -> Result:
        """The agent turns a `ToolCallError` into a tool result that is marked as an error."""

        def run() -> Result:
            session = session_of(ctx)
            session.record_sent()
            result = act(session.exchange(self._presenter))
            session.keep()
            return result

        return await in_thread(run)
