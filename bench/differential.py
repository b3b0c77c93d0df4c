"""Compares spans and rendered bytes with `sid-sdk`'s, on real text in every language setting."""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench import corpus, rival
from sid.document_cache import SUPPORTED_LANGUAGES

# Ordinary values only: docs/sid-sdk.md lists the inputs on which we differ on purpose.
FIELDS = {
    "title": ['A "b" <c> & d', "Plain", "a | b", "two\nlines", ""],
    "year": [2024, 0, -1, None],
    "open": [True, False],
    "score": [0.5, 0.0, 1e-7],
    "tags": [["x", "y"], [], [1, 2]],
}


def random_query(rng: random.Random, text: str) -> str:
    starts = [rng.randrange(len(text)) for _ in range(rng.randint(1, 4))]
    query = " ".join(text[start : start + rng.randint(3, 40)] for start in starts)
    return rng.choice([query, query, query, query.upper(), "the of and", ""])


def random_step(rng: random.Random, texts: list[str], queries: list[str]) -> list[Any]:
    number = rng.randrange(len(texts))
    (action,) = rng.choices(["snippet", "read", "fields", "fork"], [10, 4, 1, 1])
    fields = rng.sample(list(FIELDS), rng.randint(1, len(FIELDS)))
    start = rng.randint(-50, len(texts[number]) + 20)
    arguments = {
        "snippet": [
            rng.choice(queries),
            rng.choice([50, rng.randint(5, 300)]),
            rng.choice([100, rng.randint(0, 400)]),
            rng.choice([None, [*fields, "content"], ["content", *fields]]),
            rng.choice([None, None, rng.choice(SUPPORTED_LANGUAGES)]),
        ],
        "read": [start, start + rng.randint(-20, 1500)],
        "fields": fields,
        "fork": [rng.randint(1, 3)],
    }
    return [action, rng.randrange(100), number, arguments[action]]


def jobs(data: Path, rng: random.Random) -> Iterator[tuple[str, dict[str, Any]]]:
    for folder in corpus.sets(data):
        texts = list(corpus.documents(folder).values())
        for text in texts:
            calls = [
                [random_query(rng, text), rng.randint(1, 120), rng.randint(1, 40), language]
                for language in SUPPORTED_LANGUAGES * 4
            ]
            yield "windows", {"text": text, "calls": calls}

            own = [text, rng.choice(texts), text[: rng.randint(1, 600)]]
            queries = [random_query(rng, rng.choice(own)) for _ in range(6)]
            documents = [
                {name: rng.choice(values) for name, values in FIELDS.items()} | {"content": each}
                for each in own
            ]
            settings = [rng.choice(SUPPORTED_LANGUAGES), rng.choice(["lenient", "strict"])]
            steps = [random_step(rng, own, queries) for _ in range(60)]
            yield "session", {"documents": documents, "settings": settings, "steps": steps}


def compare(data: Path, seed: int) -> int:
    ours, theirs = rival.ours_and_theirs()
    compared, differences = Counter(), 0
    for job, arguments in jobs(data, random.Random(seed)):
        for own, other in zip(
            ours.ask(job, **arguments), theirs.ask(job, **arguments), strict=True
        ):
            compared[job] += 1
            if own != other:
                differences += 1
                print(f"{job} differs:\n  ours   {own!r:.600}\n  theirs {other!r:.600}")
                break
    print(
        f"{compared['windows']:,} windows and {compared['session']:,} cache steps compared: "
        f"{differences} differences"
    )
    return differences


if __name__ == "__main__":
    parser = corpus.arguments(__doc__)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sys.exit(bool(compare(options.data, options.seed)))
