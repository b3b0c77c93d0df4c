"""The frameworks' embedding filters beside `Passages`: evidence at equal tokens, and time."""

import hashlib
import json
import random
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
from langchain_core.documents import Document

import sid
from bench import corpus, filters, fit
from bench.measure import as_hits, count_tokens
from bench.models import wordllama
from bench.tables import print_table
from bench.vectors import Embed, cached_minilm, minilm
from sid_langchain import SidCompressor

SEARCHES_OF_A_SET = 100
TIMED_OF_A_SET = 2
PEERS = ("langchain-classic", "langchain-text-splitters", "llama-index-core")
USES = ("Chain", "Agent", "Chain, `embed`", "Agent, `embed`")
BEST = "The best of those filters on each set"
THRESHOLDS = (0.01, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6)
SHARES = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
COUNTS = (3, 6, 10, 14, 20, 28, 40, 56, 80, 110, 150, 210, 300)

# Tokens for a search, and the share of the evidence kept.
Point = tuple[float, float]


class Sweep(NamedTuple):
    """One way to set up a peer, and the values to try of the option that says how much it keeps."""

    make: Callable[..., filters.Compress]
    option: str
    values: tuple[float, ...]

    def at(self, value: float, embed: Embed) -> sid.Setting:
        return sid.Setting(compress=self.make(embed, **{self.option: value}))


def sweeps() -> dict[str, Sweep]:
    splitters = {"300 characters": filters.documented_splitter(), "sentences": filters.Sentences()}
    found = {}
    for name, splitter in splitters.items():
        make = partial(filters.langchain_filter, splitter)
        for option, values in [("similarity_threshold", THRESHOLDS), ("k", COUNTS)]:
            found[f"`EmbeddingsFilter`, {name}, by `{option}`"] = Sweep(make, option, values)
    for name, context in {"with neighbours": 1, "no neighbours": 0}.items():
        make = partial(filters.llamaindex_optimizer, context)
        for option, values in [("threshold_cutoff", THRESHOLDS), ("percentile_cutoff", SHARES)]:
            label = f"`SentenceEmbeddingOptimizer`, {name}, by `{option}`"
            found[label] = Sweep(make, option, values)
    return found


def selectors(data: Path, embed: Embed, as_shipped: bool) -> Callable[[str], list[sid.Passages]]:
    """From a set's name to our default without and with `embed`, fitted without that set."""
    if as_shipped:
        return lambda _: [sid.Passages(), sid.Passages(embed=embed)]
    searches = fit.training_sets(data)
    by_words, by_meaning = fit.fits(searches, None), fit.fits(searches, wordllama())
    return lambda name: [
        fit.Refitted(weights=by_words[name]),
        fit.Refitted(weights=by_meaning[name], embed=embed),
    ]


def sample(searches: list[corpus.Search]) -> list[sid.Question]:
    chosen = random.Random(0).sample(searches, min(SEARCHES_OF_A_SET, len(searches)))
    return [sid.Question(s.query, evidence=s.evidence, hits=as_hits(s)) for s in chosen]


def points(questions: list[sid.Question], settings: list[sid.Setting]) -> list[Point]:
    result = sid.evaluate(
        None, questions, settings=settings, partial_credit=True, count_tokens=count_tokens
    )
    return [(score.tokens, score.kept) for score in result.scores]


def curve(questions: list[sid.Question], name: str, embed: Embed, cache: Path) -> list[Point]:
    """A peer's sweep, which is kept until the peers, their set-up or the questions change."""
    sweep = sweeps()[name]
    searches = [(q.query, q.evidence, [hit.text for hit in q.hits]) for q in questions]
    inputs = (name, sweep.values, searches, list(map(version, PEERS)))
    key = hashlib.sha256(repr(inputs).encode() + Path(filters.__file__).read_bytes())
    path = cache / f"{key.hexdigest()}.json"
    if not path.exists():
        path.write_text(json.dumps(points(questions, [sweep.at(v, embed) for v in sweep.values])))
    return list(map(tuple, json.loads(path.read_text())))


def kept_at(tokens: float, measured: list[Point], plain_tokens: float) -> float:
    """On the upper hull of the points, which a random mix of two of the settings would reach.

    Sending nothing and sending the plain hits are always among them, so nothing is extrapolated.
    """
    known = [(0, 0), *measured, (plain_tokens, 1)]
    mixes = (
        float(np.interp(tokens, (low[0], high[0]), (low[1], high[1])))
        for low in known
        for high in known
        if low[0] <= tokens and low[0] < high[0]
    )
    return max(mixes)


def compare(
    questions: list[sid.Question], ours: list[sid.Passages], embed: Embed, cache: Path
) -> dict[str, list[float]]:
    """For each of our settings: its saving and evidence, and each peer's evidence at its tokens."""
    own = points(questions, [sid.Setting(s, agent=agent) for s in ours for agent in (False, True)])
    fewer = points(questions, [sid.Setting(plain=True, k=k) for k in range(1, 6)])
    plain_tokens = fewer[-1][0]
    curves = {"Fewer plain hits": fewer}
    curves |= {name: curve(questions, name, embed, cache) for name in sweeps()}
    figures = {
        "Times fewer tokens": [plain_tokens / tokens for tokens, _ in own],
        "`Passages`": [kept for _, kept in own],
    } | {
        name: [kept_at(tokens, measured, plain_tokens) for tokens, _ in own]
        for name, measured in curves.items()
    }
    return figures | {BEST: list(map(max, *(figures[name] for name in sweeps())))}


def mean_rows(sets: list[dict[str, list[float]]]) -> Iterator[list[str]]:
    saving, *methods = sets[0]
    columns = {name: list(zip(*(own[name] for own in sets), strict=True)) for name in sets[0]}
    yield [saving, *(f"{statistics.geometric_mean(column):.2f}×" for column in columns[saving])]
    for name in methods:
        yield [name, *(f"{statistics.fmean(column):.1%}" for column in columns[name])]


def set_row(name: str, figures: dict[str, list[float]]) -> list[str]:
    pairs = zip(figures["`Passages`"], figures[BEST], strict=True)
    return [name, *(f"{own:.1%} / {best:.1%}" for own, best in pairs)]


def as_compressor(embed: Embed | None) -> Callable[[str, list[sid.Hit]], object]:
    compress = SidCompressor(selector=sid.Passages(embed=embed)).compress_documents
    return lambda query, hits: compress(
        [Document(h.text, metadata=h.metadata) for h in hits], query
    )


def time_rows(questions: list[sid.Question]) -> Iterator[list[str]]:
    """Every method meets each search in turn, with no vector or sentence known beforehand."""
    splitter = filters.documented_splitter()
    methods = {
        "`Passages()`": lambda: as_compressor(None),
        "`Passages(embed=...)`, MiniLM": lambda: as_compressor(minilm),
        "`EmbeddingsFilter`": lambda: filters.langchain_filter(splitter, minilm, k=20),
        "`SentenceEmbeddingOptimizer`": lambda: filters.llamaindex_optimizer(
            1, minilm, percentile_cutoff=0.5
        ),
    }
    seconds = dict.fromkeys(methods, 0.0)
    for make in methods.values():
        make()("Is loading timed?", [sid.Hit("It is not. This search loads what is needed.")])
    for question in questions:
        for name, make in methods.items():
            compress = make()
            filters.sentences.cache_clear()
            started = time.process_time()
            compress(question.query, question.hits)
            seconds[name] += time.process_time() - started
    for name, own in seconds.items():
        yield [
            name,
            f"{1000 * own / len(questions):,.1f}",
            f"{own / seconds['`Passages()`']:,.0f}×",
        ]


if __name__ == "__main__":
    parser = corpus.arguments(__doc__)
    parser.add_argument("--cache", type=Path, default="target/peers", help="for vectors and sweeps")
    parser.add_argument("--shipped", action="store_true", help="use the weights fitted on all sets")
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    vectors = cached_minilm(arguments.cache / "vectors.sqlite")
    samples = {name: sample(own) for name, own in corpus.hard_sets(arguments.data, "long").items()}
    ours = selectors(arguments.data, vectors, arguments.shipped)
    by_set = {
        name: compare(own, ours(name), vectors, arguments.cache) for name, own in samples.items()
    }
    print_table(
        "Evidence kept at the tokens of each of our settings: the mean of the sets",
        ["Method", *USES],
        mean_rows(list(by_set.values())),
    )
    print_table(
        "Each set: ours / the best of the peers' set-ups there",
        ["Set", *USES],
        (set_row(name, figures) for name, figures in by_set.items()),
    )
    print_table(
        "CPU time for a search, on one thread and with nothing cached",
        ["Method", "Milliseconds", "Times `Passages()`"],
        time_rows([question for own in samples.values() for question in own[:TIMED_OF_A_SET]]),
    )
