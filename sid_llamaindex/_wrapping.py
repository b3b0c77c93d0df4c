"""Turns the results of an agent's other tools into views.

There is no `from __future__ import annotations` here: it would stop the context being injected.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from llama_index.core.base.llms.types import ImageBlock, TextBlock
from llama_index.core.base.response.schema import (
    AsyncStreamingResponse,
    PydanticResponse,
    Response,
    StreamingResponse,
)
from llama_index.core.schema import BaseNode, MetadataMode, NodeWithScore
from llama_index.core.tools import BaseTool, FunctionTool, ToolOutput, adapt_to_async_tool
from llama_index.core.workflow import Context

from sid.adapters import (
    Exchange,
    Presenter,
    Result,
    as_reply,
    in_thread,
    is_worth_views,
    present_hits,
    present_quoted,
    present_reply,
    query_for,
)
from sid_llamaindex import _compat
from sid_llamaindex._nodes import has_media, to_hits
from sid_llamaindex._runs import session_of
from sid_llamaindex._traces import report_savings
from sid_llamaindex._view_node import ViewNode

_RESPONSES = (Response, StreamingResponse, AsyncStreamingResponse, PydanticResponse)
_TOOLS_MODES = (MetadataMode.LLM, MetadataMode.NONE)

AnyTool = BaseTool | Callable[..., Any]
ToNodes = Callable[[Any], Iterable[NodeWithScore | BaseNode] | None]
Wrap = Iterable[AnyTool] | Mapping[AnyTool, ToNodes | None]


def wrapped_tools(wrap: Wrap | None, presenter: Presenter) -> list["WrappedTool"]:
    pairs = wrap.items() if isinstance(wrap, Mapping) else [(tool, None) for tool in wrap or ()]
    return [WrappedTool(_as_tool(tool), to_nodes, presenter) for tool, to_nodes in pairs]


def _as_tool(tool: AnyTool) -> BaseTool:
    if not callable(tool):
        raise TypeError(f"wrap takes the tools themselves, or functions; got {tool!r:.100}")
    return tool if isinstance(tool, BaseTool) else FunctionTool.from_defaults(tool)


class WrappedTool(FunctionTool):
    """The same tool, whose text is views when an agent calls it. `raw_output` is untouched."""

    def __init__(self, tool: BaseTool, to_nodes: ToNodes | None, presenter: Presenter) -> None:
        super().__init__(async_fn=self._with_views, metadata=tool.metadata)
        self._tool = adapt_to_async_tool(tool)
        self._to_nodes = to_nodes
        self._presenter = presenter

    def call(self, *args: Any, **kwargs: Any) -> ToolOutput:
        return self._tool.call(*args, **kwargs)

    async def acall(self, *args: Any, **kwargs: Any) -> ToolOutput:
        if self.ctx_param_name not in kwargs:
            return await self._tool.acall(*args, **kwargs)
        return await self._with_views(**kwargs)

    async def _with_views(self, sid_ctx: Context, **arguments: Any) -> ToolOutput:
        ctx_name = getattr(self._tool, "ctx_param_name", None)
        output = await self._tool.acall(**arguments, **{ctx_name: sid_ctx} if ctx_name else {})
        # A direct result is for a person.
        if output.is_error or self.metadata.return_direct:
            return output
        query = query_for(arguments, await _compat.asked_in(sid_ctx))
        return await in_thread(self._replace, sid_ctx, query, output)

    def _replace(self, ctx: Context, query: str, output: ToolOutput) -> ToolOutput:
        session = session_of(ctx)
        result = self._present(session.exchange(self._presenter), query, output)
        session.keep()
        if result is None:
            return output
        report_savings(result, self._presenter, plain=output.content)
        others = [block for block in output.blocks if not isinstance(block, TextBlock)]
        images = [
            ImageBlock(image=part["data"].encode(), image_mimetype=part["mimeType"])
            for part in _mcp_result(output).get("content", ())
            if part["type"] == "image"
        ]
        return output.model_copy(update={"blocks": [TextBlock(text=result.text), *others, *images]})

    def _present(self, exchange: Exchange, query: str, output: ToolOutput) -> Result | None:
        raw, text = output.raw_output, output.content
        if exchange.displayed([text]):
            # A post-processor inside the tool has made its views already.
            return None
        # If a callback has changed the text, as by redacting it, only that counts.
        is_answer = isinstance(raw, _RESPONSES)
        nodes = _nodes_in(raw.source_nodes if is_answer else raw)
        is_stream = isinstance(raw, (StreamingResponse, AsyncStreamingResponse))
        is_untouched = is_stream or text == str(raw) or _is_only(nodes, text)
        if self._to_nodes and is_untouched:
            return present_hits(exchange, query, to_hits(map(_scored, self._to_nodes(raw) or ())))
        if mcp := _mcp_result(output):
            parts = [part for part in mcp.get("content", ()) if part["type"] != "image"]
            reply = parts or mcp.get("structuredContent") or mcp.get("contents")
            return None if mcp.get("isError") else present_reply(exchange, query, reply)
        if any(isinstance(scored.node, ViewNode) or has_media(scored.node) for scored in nodes):
            return None
        hits = to_hits(nodes)
        if is_untouched and (hits or is_answer):
            answer = text if is_answer else ""
            return present_hits(exchange, query, hits, answer) if is_worth_views(hits) else None
        if hits and (result := present_quoted(exchange, query, hits, text)):
            return result
        texts = [block.text for block in output.blocks if isinstance(block, TextBlock)]
        # Another kind of object may have fields that its text leaves out.
        is_data = is_untouched and isinstance(raw, (dict, list))
        return present_reply(exchange, query, raw if is_data else as_reply(texts))


def _is_only(nodes: list[NodeWithScore], text: str) -> bool:
    """Whether a text is these nodes and nothing else, as LlamaIndex's own tools write them."""
    forms = ([own.node.get_content(mode) for own in nodes] for mode in _TOOLS_MODES)
    return bool(nodes) and any(text.split() == " ".join(form).split() for form in forms)


def _mcp_result(output: ToolOutput) -> dict[str, Any]:
    """LlamaIndex gives the model the `repr` of an MCP result, images and all."""
    raw = output.raw_output
    is_mcp = type(raw).__name__ in ("CallToolResult", "ReadResourceResult")
    if not is_mcp or output.content != str(raw):
        return {}
    return dict(raw.model_dump(mode="json", by_alias=True, exclude_none=True))


def _scored(node: NodeWithScore | BaseNode) -> NodeWithScore:
    return NodeWithScore(node=node) if isinstance(node, BaseNode) else node


def _nodes_in(value: Any) -> list[NodeWithScore]:
    items = value if isinstance(value, (list, tuple)) else [value]
    are_nodes = all(isinstance(item, (NodeWithScore, BaseNode)) for item in items)
    return list(map(_scored, items)) if are_nodes else []
