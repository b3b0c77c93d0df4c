"""Fits the weights of `Passages`, and reports each corpus from a fit that left it out."""

import random
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import sid
from bench import corpus, network
from bench.corpus import Search
from bench.evidence import print_defaults
from bench.models import wordllama
from sid import _engine
from sid._selection.spending import CHAIN, limits

WEIGHTS = Path(__file__).parents[1] / "rust/engine/src/passages/score/weights.rs"
MOST_OF_A_KIND = 400


@dataclass(frozen=True)
class Refitted(sid.Passages):
    """`Passages` with other weights than the engine's own."""

    weights: Sequence[float] = field(default=(), kw_only=True, repr=False)

    def _best(self, query, texts, language, pins, near):
        spending = limits(self.budget, self._is_for_agent)
        return _engine.best_passages(query, texts, language, *spending, pins, near, self.weights)


def training_sets(data: Path) -> list[tuple[str, list[Search]]]:
    """Sets that count the same, each with its corpus. `tatqa` and `xquad-*` are not among them."""
    kinds = [item for size in ("long", "short") for item in corpus.hard_sets(data, size).items()]
    for name, conversations in corpus.replays(data).items():
        kinds.append((name.split()[0], [turn.search() for own in conversations for turn in own]))
    kinds.append(("squad-dev", [turn.search() for turn in corpus.questions(data / "squad-dev")]))
    rng, corpora = random.Random(0), {}
    for name, own in kinds:
        own = [search for search in own if search.evidence]
        corpora.setdefault(name, []).extend(rng.sample(own, min(len(own), MOST_OF_A_KIND)))
    # Whole pages are in no other set. They are drawn otherwise here than for the figures.
    pages = [("wice", corpus.among_pages(data / "wice", seed)) for seed in (101, 102, 103)]
    return [*corpora.items(), *pages]


def examples(searches: list[Search], selector: sid.Passages) -> Iterator[network.Example]:
    for search in searches:
        texts, near = [hit.text for hit in search.hits], []
        if selector._embedder:
            near = selector._embedder.similarities(search.query, selector._candidates(texts))
        found = _engine.candidates(texts, CHAIN.ceiling)
        ranks, starts, ends = np.array([(i, *s) for i, spans in enumerate(found) for s in spans]).T
        shares = sum(
            (ranks == rank)
            * (np.minimum(ends, end) - np.maximum(starts, start)).clip(0)
            / ((end - start) * len(piece))
            for piece in search.evidence
            for rank, start, end in piece
        )
        if shares.any():
            features = _engine.features(search.query, texts, CHAIN.ceiling, near)
            yield network.Example(np.float32(features), np.float32(shares / shares.sum()))


def fits(sets: list[tuple[str, list[Search]]], embed: Callable | None) -> dict[str, list[float]]:
    """The weights without each corpus, and under the empty name those with all."""
    ready = [(name, list(examples(own, sid.Passages(embed=embed)))) for name, own in sets]
    return {
        left_out: network.fit([own for name, own in ready if name != left_out])
        for left_out in {"", *dict(sets)}
    }


def write(**all_weights: list[float]) -> None:
    lines = ["//! Written by `bench/fit.py`.", "#![allow(clippy::approx_constant)]", ""]
    lines.append("use super::Weights;")
    for name, weights in all_weights.items():
        numbers = textwrap.wrap(", ".join(map(str, weights)), 96)
        lines += ["", "#[rustfmt::skip]", f"pub static {name}: Weights = ["]
        lines += [*(f"    {line}" for line in numbers), "];"]
    WEIGHTS.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    folder = corpus.arguments(__doc__).parse_args().data
    searches = training_sets(folder)
    fitted = {embed: fits(searches, embed) for embed in (None, wordllama())}
    write(WORDS=fitted[None][""], MEANING=fitted[wordllama()][""])
    print_defaults(folder, lambda name, embed: Refitted(embed=embed, weights=fitted[embed][name]))
