"""The citations of an engine's response, and any citations as LlamaIndex's own blocks."""

import inspect
import re
from collections.abc import Iterable
from typing import Any

from llama_index.core.base.llms.types import CitationBlock, TextBlock
from llama_index.core.base.response.schema import (
    RESPONSE_TYPE,
    AsyncStreamingResponse,
    StreamingResponse,
)
from llama_index.core.chat_engine.types import AGENT_CHAT_RESPONSE_TYPE, StreamingAgentChatResponse
from llama_index.core.schema import NodeWithScore

from sid import Citation, IdStream
from sid.adapters import Given, cite_views
from sid_llamaindex._view_node import ViewNode

EngineResponse = RESPONSE_TYPE | AGENT_CHAT_RESPONSE_TYPE

_LABEL = re.compile(r"Source (\d{1,9}):\n")
_WAS_READ = "the response's stream was read, and kept no text; pass the answer as text="


def citations(
    response: EngineResponse, text: Any = None, *, id_stream: IdStream | None = None
) -> list[Citation[NodeWithScore]]:
    """Each distinct reference in an engine's answer, checked against its source nodes' views.

    Args:
        response: Of a query or chat engine with a `SidPostprocessor`. A stream is read to its end.
        text: What to check in place of the response's own answer. No stream is then read.
        id_stream: Says what an id looks like, if it is not six digits.
    """
    if not isinstance(response, EngineResponse):
        raise TypeError(
            f"expected the response of a query or chat engine, got a {type(response).__name__}; "
            "an agent's citations come from its SidMemory"
        )
    given = [_given(scored, number) for number, scored in enumerate(response.source_nodes, 1)]
    return cite_views(_answer(response) if text is None else text, given, id_stream)


async def acitations(
    response: EngineResponse, text: Any = None, *, id_stream: IdStream | None = None
) -> list[Citation[NodeWithScore]]:
    """As `citations`, and it can read an async stream to its end."""
    if text is None and isinstance(response, AsyncStreamingResponse):
        await response.get_response()
    if text is None and isinstance(response, StreamingAgentChatResponse):
        await _read_to_the_end(response)
    return citations(response, text, id_stream=id_stream)


async def _read_to_the_end(response: StreamingAgentChatResponse) -> None:
    if _is_unread_async(response):
        async for _ in response.async_response_gen():
            pass


def _is_unread_async(response: EngineResponse) -> bool:
    if isinstance(response, StreamingAgentChatResponse):
        return response.achat_stream is not None and not response.response
    return isinstance(response, AsyncStreamingResponse) and response.response_txt is None


def _answer(response: EngineResponse) -> Any:
    if _is_unread_async(response):
        raise ValueError("the response is an async stream; use `await acitations(response)`")
    if isinstance(response, StreamingResponse) and response.response_txt is None:
        tokens = response.response_gen
        if inspect.isgenerator(tokens) and inspect.getgeneratorstate(tokens) != inspect.GEN_CREATED:
            raise ValueError(_WAS_READ)
        response.get_response()
    if isinstance(response, (StreamingResponse, AsyncStreamingResponse)):
        if not response.response_txt:
            raise ValueError(_WAS_READ)
        return response.response_txt
    if isinstance(response, StreamingAgentChatResponse) and not response.response:
        for _ in response.response_gen:
            pass
    return response.response or ""


def _given(scored: NodeWithScore, number: int) -> Given[NodeWithScore]:
    node, text = scored.node, scored.node.get_content()
    view = node.view or "" if isinstance(node, ViewNode) else ""
    # `CitationQueryEngine` numbers its sources, and each then holds only a passage.
    label = _LABEL.match(view or text)
    if label and int(label[1]) == number:
        return Given(scored, view, node.metadata, None if view else text[label.end() :], number)
    return Given(scored, view, node.metadata, text)


def citation_blocks(citations: Iterable[Citation[Any]]) -> list[CitationBlock]:
    """A block for each valid citation, to put in a `ChatMessage`.

    Args:
        citations: From an engine or an agent.
    """
    return [
        CitationBlock(
            cited_content=TextBlock(text=citation.quote or ""),
            source=citation.url or citation.reference,
            title=citation.title or "",
            additional_location_info=_location(citation),
        )
        for citation in citations
        if citation.valid
    ]


def _location(citation: Citation[Any]) -> dict[str, int]:
    location = dict(zip(("start_char_index", "end_char_index"), citation.span or (), strict=False))
    page = citation.page or ""
    return location | ({"page": int(page)} if page.isdecimal() else {})
