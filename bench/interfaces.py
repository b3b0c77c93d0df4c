"""The CPU time of each feature through each interface, at the usual size and at ten times that."""

import asyncio
import json
import random
import statistics
import time
from collections.abc import Callable, Iterator

from langchain_core.documents import Document
from llama_index.core.schema import NodeWithScore, TextNode

import sid
import sid_langchain
from bench import corpus
from bench.tables import print_table
from bench.turns import Recorded, langgraph, llamaindex
from bench.wrapped import WebAgent
from examples.library import count_tokens
from examples.scripted import references
from sid_llamaindex import SidPostprocessor

ROUNDS = 40
# Hits, and the characters of each.
SIZES = {
    "5 hits of 4,000 characters": (5, 4000),
    "50 hits": (50, 4000),
    "Hits of 40,000": (5, 40_000),
}
# Each sets up a job for a query and its hits, and gives the part to time.
Job = Callable[[], object]


def show(query: str, texts: list[str], **options: object) -> Job:
    return lambda: sid.Conversation(**options).show(query, texts)


def compressor(query: str, texts: list[str]) -> Job:
    own, documents = sid_langchain.SidCompressor(), list(map(Document, texts))
    return lambda: own.compress_documents(documents, query)


def postprocessor(query: str, texts: list[str]) -> Job:
    own, nodes = SidPostprocessor(), [NodeWithScore(node=TextNode(text=text)) for text in texts]
    return lambda: own.postprocess_nodes(nodes, query_str=query)


def turn(make: Callable, is_ours: bool) -> Callable[[str, list[str]], Job]:
    def set_up(query: str, texts: list[str]) -> Job:
        ask = make(Recorded(hits=list(map(Document, texts))), is_ours)
        return lambda: LOOP.run_until_complete(ask(query))

    return set_up


def as_json(texts: list[str]) -> str:
    pages = [{"url": f"https://example.com/{n}", "text": text} for n, text in enumerate(texts)]
    return json.dumps({"results": pages})


def as_html(texts: list[str]) -> str:
    lines = (f"<p>{line}</p>" for text in texts for line in text.replace("<", "").splitlines())
    return f"<html><body>{''.join(lines)}</body></html>"


def reply(form: Callable[[list[str]], str]) -> Callable[[str, list[str]], Job]:
    def set_up(query: str, texts: list[str]) -> Job:
        text = form(texts)
        return lambda: sid.Conversation().show_reply(query, text)

    return set_up


def wrapped_turn(query: str, texts: list[str]) -> Job:
    agent, text = WebAgent(), as_json(texts)
    return lambda: agent.result(query, text)


def afterwards(act: Callable[[sid.Conversation, str, list[str]], object]) -> Callable[..., Job]:
    """`act` is given a conversation that has searched, the query, and the references shown."""

    def set_up(query: str, texts: list[str]) -> Job:
        conversation = sid.Conversation()
        shown = references(conversation.show(query, texts))
        return lambda: act(conversation, query, shown)

    return set_up


def footnotes(conversation: sid.Conversation, query: str, shown: list[str]) -> str:
    answer = " ".join(f"{query} [{reference}]." for reference in shown)
    return sid.footnotes(answer, conversation.citations(answer)).html


JOBS = {
    "`Passages().select`": lambda query, texts: lambda: sid.Passages().select(query, texts),
    "`Conversation.show`": show,
    "The same with `max_tokens=400`": lambda *given: show(*given, max_tokens=400),
    "The same, counted with tiktoken": lambda *given: show(
        *given, max_tokens=400, count_tokens=count_tokens
    ),
    "`SidCompressor`": compressor,
    "`SidPostprocessor`": postprocessor,
    "`show_reply`, JSON": reply(as_json),
    "`show_reply`, HTML": reply(as_html),
    "`read`": afterwards(lambda own, query, shown: own.read(shown[0][:6])),
    "`read` with a query": afterwards(lambda own, query, shown: own.read(shown[0][:6], query)),
    "Citations and footnotes for every element": afterwards(footnotes),
    "A report's page": afterwards(lambda own, query, shown: own.report().to_html()),
    "A first LangGraph turn, plain": turn(langgraph, is_ours=False),
    "A first LangGraph turn, ours": turn(langgraph, is_ours=True),
    "The same through a wrapped tool": wrapped_turn,
    "A first LlamaIndex turn, plain": turn(llamaindex, is_ours=False),
    "A first LlamaIndex turn, ours": turn(llamaindex, is_ours=True),
}
LOOP = asyncio.new_event_loop()


def rows(text: str, queries: list[str]) -> Iterator[list[str]]:
    rng = random.Random(0)

    def median_time(set_up: Callable[[str, list[str]], Job], hits: int, chars: int) -> str:
        times = []
        for _ in range(ROUNDS):
            texts = [text[at : at + chars] for at in rng.sample(range(len(text) - chars), hits)]
            job = set_up(rng.choice(queries), texts)
            start = time.process_time()
            job()
            times.append(time.process_time() - start)
        return f"{statistics.median(times) * 1000:.2f}"

    for name, set_up in JOBS.items():
        yield [name, *(median_time(set_up, *size) for size in SIZES.values())]


if __name__ == "__main__":
    folder = corpus.arguments(__doc__).parse_args().data / "wice"
    pages = "\n\n".join(corpus.documents(folder).values())
    claims = [question.query for question in corpus.questions(folder)]
    print_table("Median milliseconds", ["Job", *SIZES], rows(pages, claims))
