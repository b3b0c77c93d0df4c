"""The frameworks' embedding filters, each as a method that `sid.evaluate` can compare."""

import functools
import logging
import re
import sys
from collections.abc import Callable, Sequence

from langchain_classic.retrievers.document_compressors import (
    DocumentCompressorPipeline,
    EmbeddingsFilter,
)
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_text_splitters import CharacterTextSplitter, TextSplitter
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.postprocessor import SentenceEmbeddingOptimizer
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode
from llama_index.core.utils import globals_helper

import sid
from bench.corpus import Span
from bench.vectors import Embed

Compress = Callable[[str, Sequence[sid.Hit]], tuple[str, list[list[Span]]]]

# A splitter drops these between its pieces. They are counted as kept, at no cost in tokens.
_SEPARATOR = re.compile(r"[.\s]*")
# It warns of every sentence that is longer than its chunks.
logging.getLogger("langchain_text_splitters").setLevel(logging.ERROR)


@functools.cache
def sentences(text: str) -> list[str]:
    """As LlamaIndex's optimizer splits by default."""
    return globals_helper.punkt_tokenizer.tokenize(text)


class Sentences(TextSplitter):
    def split_text(self, text: str) -> list[str]:
        return sentences(text)


def documented_splitter() -> TextSplitter:
    return CharacterTextSplitter(chunk_size=300, chunk_overlap=0, separator=". ")


class _ForLangChain(Embeddings):
    def __init__(self, embed: Embed) -> None:
        self._embed = embed

    def embed_documents(self, texts):
        return self._embed(texts)

    def embed_query(self, text):
        return self._embed([text])[0]


class _ForLlamaIndex(BaseEmbedding):
    embed: Embed

    def _get_text_embeddings(self, texts):
        return self.embed(texts)

    def _get_text_embedding(self, text):
        return self.embed([text])[0]

    _get_query_embedding = _get_text_embedding

    async def _aget_query_embedding(self, query):
        return self._get_query_embedding(query)


def langchain_filter(splitter: TextSplitter, embed: Embed, **options: float) -> Compress:
    # Given `k=None`, it falls back on 20 pieces, which would cut a sweep of the threshold short.
    keep = EmbeddingsFilter(embeddings=_ForLangChain(embed), **{"k": sys.maxsize, **options})
    pipeline = DocumentCompressorPipeline(transformers=[splitter, keep])

    def compress(query, hits):
        documents = [Document(hit.text, metadata={"rank": rank}) for rank, hit in enumerate(hits)]
        kept = pipeline.compress_documents(documents, query)
        shown = [[] for _ in hits]
        for piece in kept:
            rank = piece.metadata["rank"]
            shown[rank] += _places(piece.page_content, hits[rank].text)
        return "\n\n".join(piece.page_content for piece in kept), shown

    return compress


def llamaindex_optimizer(context: int, embed: Embed, **options: float) -> Compress:
    optimizer = SentenceEmbeddingOptimizer(
        _ForLlamaIndex(embed=embed),
        tokenizer_fn=sentences,
        context_before=context,
        context_after=context,
        **options,
    )

    def shortened(text: str, query: QueryBundle) -> str:
        node = NodeWithScore(node=TextNode(text=text))
        try:
            return optimizer.postprocess_nodes([node], query)[0].text
        except ValueError as error:
            # It fails the whole search if one hit has no sentence above the threshold.
            if "zero sentences" not in str(error):
                raise
            return ""

    def compress(query, hits):
        bundle = QueryBundle(query)
        texts = [shortened(hit.text, bundle) for hit in hits]
        shown = [
            [span for own in sentences(hit.text) if own in text for span in _places(own, hit.text)]
            for hit, text in zip(hits, texts, strict=True)
        ]
        return "\n\n".join(filter(None, texts)), shown

    return compress


@functools.cache
def _places(piece: str, text: str) -> list[Span]:
    """Wherever the text has the piece, in which a splitter may have shortened runs of ". "."""
    if text.count(piece) == 1:
        spans = [(start := text.index(piece), start + len(piece))]
    else:
        pattern = r"(?:\. )+".join(map(re.escape, piece.split(". ")))
        spans = [match.span() for match in re.finditer(pattern, text)]
    if not spans:
        raise ValueError(f"a filter gave text that is not in its hit: {piece!r}")
    return [(start, _SEPARATOR.match(text, end).end()) for start, end in spans]
