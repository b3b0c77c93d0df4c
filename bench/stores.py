"""Searches a second and latency for each store. A search is five hits, about half of them new."""

import random
import statistics
import tempfile
import time
import uuid
from collections.abc import Iterator

import sid
from bench import corpus
from bench.tables import print_table
from sid._agents.hits import Hit
from sid._agents.presenter import Presenter

SEARCHES = 2000
BATCH = 1000


def measure(cache: sid.DocumentCache, text: str, stored: int) -> list[str]:
    def hit(number: int) -> Hit:
        start = number * 97 % (len(text) - 1000)
        return Hit(text[start : start + 1000], {"source": str(number)}, {})

    filler = Presenter(sid.WholeText(), None, "english")
    for first in range(0, stored, BATCH):
        filler.show("", [hit(number) for number in range(first, first + BATCH)], cache)

    presenter, rng, times = Presenter(None, None, "english"), random.Random(0), []
    for _ in range(SEARCHES):
        hits = [hit(rng.randrange(rng.choice([stored, 10**9]))) for _ in range(5)]
        (fork,), start = cache.fork(1, inherit_seen=False), time.perf_counter()
        presenter.show(hits[0].text[:60], hits, fork)
        times.append(time.perf_counter() - start)
    slow = statistics.quantiles(times, n=100)[98]
    return [f"{SEARCHES / sum(times):,.0f}", f"{slow * 1000:.1f} ms"]


def rows(urls: dict[str, str | None], text: str) -> Iterator[list[str]]:
    for name, url in urls.items():
        for stored in (1000, 100_000):
            store, family = (sid.SqlStore(url), uuid.uuid4().hex) if url else (None, None)
            yield [
                name,
                f"{stored:,}",
                *measure(sid.DocumentCache(store=store, family=family), text, stored),
            ]
            if store:
                store.delete_family(family)


if __name__ == "__main__":
    parser = corpus.arguments(__doc__)
    parser.add_argument("--postgres", help="the URL of a database to use as well")
    options = parser.parse_args()
    text = " ".join(corpus.documents(options.data / "squad-dev").values())
    with tempfile.TemporaryDirectory() as folder:
        urls = {"Memory": None, "SQLite": f"sqlite:///{folder}/sid.db"}
        urls |= {"PostgreSQL": options.postgres} if options.postgres else {}
        headings = ["Store", "Documents at the start", "Searches a second", "99th percentile"]
        print_table("One thread", headings, rows(urls, text))
