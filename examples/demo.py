"""Runs overlapping searches through LangChain and LlamaIndex, with two forks in each."""

import argparse
import logging
import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

from langchain_core.documents import Document
from llama_index.core.schema import MetadataMode, TextNode
from llama_index.retrievers import bm25

import sid
from examples.library import count_tokens, folder_of_text, python_reference
from sid_langchain import SidRetriever
from sid_llamaindex import SidPostprocessor

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)
    from langchain_community.retrievers import BM25Retriever

QUERIES = [
    "When does the finally clause of a try statement run?",
    "What happens to a return in the finally clause?",
    "Does break in a finally clause discard the exception?",
]
HITS = 3
# Smaller than the default, so that the views fit on a screen.
SELECTOR = sid.Passages(budget=150)

# From a query and a fork to the plain hits and their views.
Search = Callable[[str, sid.DocumentCache], tuple[list[str], list[str]]]


def with_langchain(chunks: list[Document]) -> Search:
    base = BM25Retriever.from_documents(
        chunks, k=HITS, preprocess_func=lambda text: re.findall(r"\w+", text.lower())
    )

    def search(query: str, fork: sid.DocumentCache) -> tuple[list[str], list[str]]:
        views = SidRetriever(retriever=base, selector=SELECTOR, cache=fork).invoke(query)
        return [hit.page_content for hit in base.invoke(query)], [v.page_content for v in views]

    return search


def with_llamaindex(chunks: list[Document]) -> Search:
    nodes = [TextNode(text=chunk.page_content, metadata=chunk.metadata) for chunk in chunks]
    base = bm25.BM25Retriever.from_defaults(nodes=nodes, similarity_top_k=min(HITS, len(nodes)))

    def search(query: str, fork: sid.DocumentCache) -> tuple[list[str], list[str]]:
        hits = base.retrieve(query)
        views = SidPostprocessor(selector=SELECTOR, cache=fork).postprocess_nodes(
            hits, query_str=query
        )
        return [hit.text for hit in hits], [v.node.get_content(MetadataMode.LLM) for v in views]

    return search


def run(framework: str, search: Search, queries: list[str]) -> str:
    """Fork A runs every query. Fork B then runs the last, having seen nothing."""
    a, b = sid.DocumentCache().fork(2)
    total_plain = total_sent = 0
    for name, fork, query in [*(("A", a, query) for query in queries), ("B", b, queries[-1])]:
        hits, views = ("\n\n".join(texts) for texts in search(query, fork))
        plain, sent = count_tokens(hits), count_tokens(views)
        total_plain, total_sent = total_plain + plain, total_sent + sent
        print(f"=== {framework}, fork {name}: {query} ({sent:,} tokens for {plain:,})\n\n{views}\n")
    saved = 1 - total_sent / total_plain
    return f"{framework}: {total_sent:,} tokens in place of {total_plain:,} ({saved:.0%} saved)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="by default, the Python reference")
    parser.add_argument("queries", nargs="*", help="what to search the folder for")
    parser.add_argument("--encoding", default="utf-8-sig", help="of the files; UTF-8 by default")
    options = parser.parse_args()
    if options.folder and not options.queries:
        parser.error("give one or more queries after the folder")
    try:
        chunks = (
            folder_of_text(options.folder, options.encoding)
            if options.folder
            else python_reference()
        )
    except (LookupError, OSError, ValueError) as error:
        parser.error(str(error))

    sys.stdout.reconfigure(encoding="utf-8")
    logging.getLogger("bm25s").setLevel(logging.WARNING)
    searches = {"LangChain": with_langchain(chunks), "LlamaIndex": with_llamaindex(chunks)}
    totals = [run(name, search, options.queries or QUERIES) for name, search in searches.items()]
    print("\n".join(totals))


if __name__ == "__main__":
    main()
