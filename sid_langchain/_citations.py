"""The citations of a chain's answer, and any citations as LangChain's own annotations."""

from collections.abc import Iterable
from typing import Any

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.content import Citation as Annotation

from sid import Citation, IdStream
from sid.adapters import Given, cite_views


def citations(
    answer: Any, documents: Iterable[Document], *, id_stream: IdStream | None = None
) -> list[Citation[Document]]:
    """Each distinct reference in a chain's answer, checked against what its prompt held.

    Args:
        answer: A string, a message, or a structured answer.
        documents: The Documents of the prompt, from `SidRetriever` or `SidCompressor`.
        id_stream: Says what an id looks like, if it is not six digits.
    """
    given = []
    for document in documents:
        if not isinstance(document, Document):
            raise TypeError(f"expected the prompt's Documents, got a {type(document).__name__}")
        given.append(Given(document, document.page_content, document.metadata))
    return cite_views(answer_of(answer), given, id_stream)


def answer_of(answer: Any) -> Any:
    """A message's text. One without text may hold a structured answer, as a call of a tool."""
    if not isinstance(answer, BaseMessage):
        return answer
    calls = answer.tool_calls if isinstance(answer, AIMessage) else []
    text = str(answer.text)
    return [call["args"] for call in calls] if calls and not text.strip() else text


def annotate(answer: AIMessage | str, citations: Iterable[Citation[Any]]) -> AIMessage:
    """A copy of the answer whose text blocks have an annotation at each valid reference.

    Args:
        answer: The message or text that was checked.
        citations: Its citations, from a chain or an agent.
    """
    message = AIMessage(answer) if isinstance(answer, str) else answer
    text = str(message.text)
    places = sorted(
        ((place, c) for c in citations if c.valid for place in c.places if not place.path),
        key=lambda found: found[0].start,
    )
    if any(text[place.start : place.end] != place.text for place, _ in places):
        raise ValueError("the citations are of another text than this answer's")

    blocks, offset = [], 0
    for block in message.content_blocks:
        if block["type"] == "text":
            end = offset + len(block["text"])
            own = [
                _annotation(citation, place.start - offset, min(place.end, end) - offset)
                for place, citation in places
                if offset <= place.start < end
            ]
            block = (
                {**block, "annotations": [*block.get("annotations", ()), *own]} if own else block
            )
            offset = end
        blocks.append(block)
    # The blocks are now in the standard form, whichever provider they came from.
    metadata = {**message.response_metadata, "output_version": "v1"}
    return message.model_copy(update={"content": blocks, "response_metadata": metadata})


def _annotation(citation: Citation[Any], start: int, end: int) -> Annotation:
    extras = {"reference": citation.reference} | ({"page": citation.page} if citation.page else {})
    annotation = Annotation(
        type="citation",
        start_index=start,
        end_index=end,
        cited_text=citation.quote or "",
        extras=extras,
    )
    if citation.title:
        annotation["title"] = citation.title
    if citation.url:
        annotation["url"] = citation.url
    return annotation
