"""Times `sid` beside `sid-sdk`, in interleaved runs on one core."""

import os
import random
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import corpus, rival
from bench.tables import print_table

ROUNDS = 15
# Name: job, set, characters of each text, texts in a round.
CASES = {
    "Window, cold English article": ("time_windows", "squad-dev", None, 100),
    "Window, cold Russian article": ("time_windows", "xquad-ru", None, 200),
    "Window, cold Chinese article": ("time_windows", "xquad-zh", None, 200),
    "Add, snippet, render and record a new 1,000-character hit": (
        "time_new_hits",
        "squad-dev",
        1000,
        1000,
    ),
    "The same for an article snippeted twice before": ("time_revisits", "squad-dev", None, 100),
    "`Passages` against the window, five cold 4,000-character hits": (
        "time_searches",
        "squad-dev",
        4000,
        100,
    ),
}


def workload(rng: random.Random, folder: Path, job: str, size: int | None, count: int) -> Any:
    turns = rng.sample(corpus.questions(folder), count)

    def cold(text: str) -> str:
        start = rng.randrange(len(text) - size) if size else 0
        # No process has met this text before.
        return f"{rng.getrandbits(40):x} {text[start:]}"[:size]

    texts = [
        [cold(text) for _ in range(5)] if job == "time_searches" else cold(text)
        for text in (turn.hits[0].text for turn in turns)
    ]
    queries = [turn.query for turn in turns]
    return {"texts": texts, "queries": queries, "language": corpus.language_of(folder)}


def rows(data: Path) -> Iterator[list[str]]:
    (ours, theirs), rng = rival.ours_and_theirs(), random.Random(0)
    for name, (job, folder, size, count) in CASES.items():
        own, other = [], []
        for _ in range(ROUNDS):
            work = workload(rng, data / folder, job, size, count)
            own.append(ours.ask(job, **work))
            other.append(theirs.ask(job, **work))
        ratio = statistics.median(b / a for a, b in zip(own, other, strict=True))
        times = (f"{statistics.median(seconds) * 1e6:,.1f} µs" for seconds in (other, own))
        yield [name, *times, f"{ratio:.1f}×"]


if __name__ == "__main__":
    folder = corpus.arguments(__doc__).parse_args().data
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print_table(
        f"Medians of {ROUNDS} rounds", ["Case", "`sid-sdk`", "`sid`", "Ratio"], rows(folder)
    )
