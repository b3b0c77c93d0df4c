"""How the engine's time and memory grow with threads, text and query."""

import hashlib
import os
import random
import re
import statistics
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import sid
from bench import corpus
from bench.tables import print_table

SELECTORS = {"Windows": sid.Windows(), "Passages": sid.Passages()}
QUERY = "Which team won the game in the last year of the war?"
THREAD_ROUNDS = 31


def best_time(job: Callable[[], object], repeat: int = 5) -> float:
    return min(timeit.repeat(job, number=1, repeat=repeat))


def thread_gains(articles: list[str]) -> dict[str, str]:
    """Beside hashing, which needs no GIL and so shows what the machine has to give."""
    block = bytes(100_000)
    jobs = {
        name: lambda article, selector=selector: selector.select(QUERY, [article])
        for name, selector in SELECTORS.items()
    } | {"SHA-1, for scale": lambda _: hashlib.sha1(block)}

    def seconds(pool: ThreadPoolExecutor, job: Callable[[str], object]) -> float:
        def work(batch: list[str]) -> None:
            for article in batch:
                job(article)

        return best_time(lambda: list(pool.map(work, [articles * 20] * 2)), repeat=1)

    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(2) as two:
        rounds = [
            {name: seconds(one, job) / seconds(two, job) for name, job in jobs.items()}
            for _ in range(THREAD_ROUNDS)
        ]
    return {name: f"{statistics.median(gains[name] for gains in rounds):.2f}×" for name in jobs}


def _resident_bytes(field: str) -> int:
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def time_and_peak(name: str, seed_text: str, size: int) -> str:
    """Run in a new process, on Linux. The peak is beyond the text itself."""
    text = (seed_text * (size // len(seed_text) + 1))[:size]
    SELECTORS[name].select(QUERY, [seed_text[:1000]])
    Path("/proc/self/clear_refs").write_text("5")
    before, start = _resident_bytes("VmRSS"), time.perf_counter()
    SELECTORS[name].select(QUERY, [text])
    seconds, peak = time.perf_counter() - start, _resident_bytes("VmHWM") - before
    return f"{seconds * 1000:,.0f} ms, {peak / size:.1f}×"


def text_rows(seed_text: str) -> Iterator[list[str]]:
    for megabytes in (1, 10, 100):
        row = [f"{megabytes} MB"]
        for name in SELECTORS:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                row.append(
                    process.submit(time_and_peak, name, seed_text, megabytes * 10**6).result()
                )
        yield row


def query_rows(text: str) -> Iterator[list[str]]:
    for count in (5, 50, 500, 5000, 50_000):
        query = " ".join(random.Random(0).choices(text.split(), k=count))
        times = (best_time(lambda s=s, q=query: s.select(q, [text])) for s in SELECTORS.values())
        yield [f"{count:,}", *(f"{seconds * 1000:.1f} ms" for seconds in times)]


if __name__ == "__main__":
    data = corpus.arguments(__doc__).parse_args().data
    articles = list(corpus.documents(data / "squad-dev").values())
    everything = os.linesep.join(articles)
    gains = thread_gains(articles)
    print_table("Two threads against one, on articles", [*gains], [[*gains.values()]])
    print_table(
        "Time, and peak memory over the text's size", ["Text", *SELECTORS], text_rows(everything)
    )
    print_table("On 1 MB", ["Query words", *SELECTORS], query_rows(everything[: 10**6]))
