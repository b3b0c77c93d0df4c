"""Reads a data folder: one subfolder for each set, with its documents, questions and replays."""

import argparse
import functools
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

Span = tuple[int, int]
_LANGUAGES = {"de": "german", "es": "spanish", "ru": "russian", "th": "generic", "zh": "generic"}


class Chunk(NamedTuple):
    source: str
    start: int
    text: str


class Search(NamedTuple):
    """A query, its hits, and the pieces of evidence that it needs."""

    query: str
    hits: list[Chunk]
    # Each piece is a list of alternatives: a hit's rank, and a range of that hit.
    evidence: list[list[tuple[int, int, int]]]
    # An answer is kept whole or lost. Longer evidence counts by the share of it that is kept.
    is_all_or_nothing: bool = False

    @property
    def plain_hits(self) -> str:
        return "\n\n".join(hit.text for hit in self.hits)


class Turn(NamedTuple):
    """A query, its hits, and the alternative ranges of `source` that answer it."""

    query: str
    hits: list[Chunk]
    source: str
    answers: list[Span]

    def search(self) -> Search:
        """This turn, with no evidence unless one of the hits holds a whole answer."""
        places = [
            (rank, start - hit.start, end - hit.start)
            for rank, hit in enumerate(self.hits)
            for start, end in self.answers
            if hit.source == self.source and hit.start <= start and end <= hit.start + len(hit.text)
        ]
        return Search(self.query, self.hits, [places] if places else [], is_all_or_nothing=True)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=_data_folder, help="the data folder")
    return parser


def _data_folder(name: str) -> Path:
    if not sets(Path(name)):
        raise argparse.ArgumentTypeError(f"found no */documents.jsonl in {name}")
    return Path(name)


def sets(data: Path, having: str = "documents.jsonl") -> list[Path]:
    return sorted(path.parent for path in data.glob(f"*/{having}"))


def language_of(folder: Path) -> str:
    return _LANGUAGES.get(folder.name.rpartition("-")[2], "english")


@functools.cache
def documents(folder: Path) -> dict[str, str]:
    return {row["id"]: row["content"] for row in _rows(folder / "documents.jsonl")}


def questions(folder: Path) -> list[Turn]:
    """Each question, with its whole document as the only hit."""
    return [
        Turn(row["question"], [Chunk(id_, 0, documents(folder)[id_])], id_, row["answers"])
        for row in _rows(folder / "questions.jsonl")
        for id_ in [row["document_id"]]
    ]


def replays(data: Path) -> dict[str, list[list[Turn]]]:
    """The conversations of each replay, by a name such as `squad-dev long`."""
    return {
        f"{path.parent.name} {path.stem.removeprefix('replay-')}": [
            [_turn(turn, documents(path.parent)) for turn in row["turns"]] for row in _rows(path)
        ]
        for path in sorted(data.glob("*/replay-*.jsonl"))
    }


def hard_sets(data: Path, length: str) -> dict[str, list[Search]]:
    """The searches of each set that has them, over `long` or `short` chunks."""
    return {
        path.parent.name: [
            Search(row["query"], _hits(row, documents(path.parent)), row["evidence"])
            for row in _rows(path)
        ]
        for path in sorted(data.glob(f"*/searches-{length}.jsonl"))
    }


def among_pages(folder: Path, seed: int = 0) -> list[Search]:
    """Each question with its whole page, at a random rank among four others drawn at random."""
    rng, pages, searches = random.Random(seed), documents(folder), []
    for row in _rows(folder / "questions.jsonl"):
        own, rank = row["document_id"], rng.randrange(5)
        ids = rng.sample([id_ for id_ in pages if id_ != own], 4)
        ids.insert(rank, own)
        pieces = [[piece[1:]] for piece in row.get("evidence", [])] or [row["answers"]]
        evidence = [[(rank, start, end) for start, end in piece] for piece in pieces]
        searches.append(Search(row["question"], [Chunk(i, 0, pages[i]) for i in ids], evidence))
    return searches


def _hits(row: dict[str, Any], texts: dict[str, str]) -> list[Chunk]:
    return [Chunk(id_, start, texts[id_][start:end]) for id_, start, end in row["hits"]]


def _turn(row: dict[str, Any], texts: dict[str, str]) -> Turn:
    return Turn(row["query"], _hits(row, texts), row["document_id"], row["answers"])


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)
