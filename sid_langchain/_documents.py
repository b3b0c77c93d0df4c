"""Between LangChain's Documents and the core's hits."""

from collections.abc import Iterable

from langchain_core.documents import Document

from sid import Hit


def to_hits(documents: Iterable[Document]) -> list[Hit]:
    hits = []
    for document in documents:
        if not isinstance(document, Document):
            raise TypeError(f"expected a Document, got a {type(document).__name__}")
        hits.append(Hit(document.page_content, document.metadata, extra={"id": document.id}))
    return hits


def to_document(hit: Hit) -> Document:
    return Document(hit.text, metadata=dict(hit.metadata), id=hit.extra.get("id"))
