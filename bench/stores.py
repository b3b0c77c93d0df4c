"""Searches a second and latency for each store. A search is five hits, about half of them new."""

import contextlib
import random
import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator

from langgraph.store.memory import InMemoryStore
from langgraph.store.postgres import PostgresStore

import sid
from bench import corpus
from bench.tables import print_table
from sid.stores import Store
from sid_langchain import GraphStore

SEARCHES = 2000
BATCH = 1000


def measure(conversation: sid.Conversation, text: str, stored: int) -> list[str]:
    def hit(number: int) -> sid.Hit:
        start = number * 97 % (len(text) - 1000)
        return sid.Hit(text[start : start + 1000], {"source": str(number)})

    for first in range(0, stored, BATCH):
        conversation.show("", [hit(number) for number in range(first, first + BATCH)])

    rng, times = random.Random(0), []
    for _ in range(SEARCHES):
        hits = [hit(rng.randrange(rng.choice([stored, 10**9]))) for _ in range(5)]
        start = time.perf_counter()
        conversation.show(hits[0].text[:60], hits)
        times.append(time.perf_counter() - start)
    slow = statistics.quantiles(times, n=100)[98]
    return [f"{SEARCHES / sum(times):,.0f}", f"{slow * 1000:.1f} ms"]


def rows(stores: dict[str, Store | None], text: str) -> Iterator[list[str]]:
    for kind, store in stores.items():
        for stored in (1000, 100_000):
            name = None if store is None else uuid.uuid4().hex
            conversation = sid.Conversation(store=store, name=name)
            yield [kind, f"{stored:,}", *measure(conversation, text, stored)]
            if "Postgre" in kind:
                store.delete_family(name)


if __name__ == "__main__":
    parser = corpus.arguments(__doc__)
    parser.add_argument("--postgres", help="the URL of a database to use as well")
    options = parser.parse_args()
    text = " ".join(corpus.documents(options.data / "squad-dev").values())
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        stores = {
            "Memory": None,
            "`SqlStore`, SQLite": sid.SqlStore(f"sqlite:///{folder}/sid.db"),
            "LangGraph's `InMemoryStore`": GraphStore(InMemoryStore()),
        }
        if options.postgres:
            graph_store = stack.enter_context(PostgresStore.from_conn_string(options.postgres))
            graph_store.setup()
            stores["`SqlStore`, PostgreSQL"] = sid.SqlStore(options.postgres)
            stores["LangGraph's `PostgresStore`"] = GraphStore(graph_store)
        headings = ["Store", "Documents at the start", "Searches a second", "99th percentile"]
        print_table("One thread", headings, rows(stores, text))
