"""Reads a data folder: one subfolder for each set, with its documents, questions and replays."""

import argparse
import functools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

Span = tuple[int, int]
_LANGUAGES = {"de": "german", "es": "spanish", "ru": "russian", "th": "generic", "zh": "generic"}


class Chunk(NamedTuple):
    source: str
    start: int
    text: str


class Turn(NamedTuple):
    """A query, its hits, and the alternative ranges of `source` that answer it."""

    query: str
    hits: list[Chunk]
    source: str
    answers: list[Span]

    def is_answered_by(self, hit: Chunk, spans: list[Span]) -> bool:
        return hit.source == self.source and any(
            hit.start + start <= low and high <= hit.start + end
            for start, end in spans
            for low, high in self.answers
        )

    @property
    def is_answerable(self) -> bool:
        return any(self.is_answered_by(hit, [(0, len(hit.text))]) for hit in self.hits)

    @property
    def plain_hits(self) -> str:
        return "\n\n".join(hit.text for hit in self.hits)

    @property
    def is_held_out(self) -> bool:
        """`Passages` was tuned on the documents whose id ends in an even digit."""
        return self.source[-1] in "13579"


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


def _turn(row: dict[str, Any], texts: dict[str, str]) -> Turn:
    hits = [Chunk(id_, start, texts[id_][start:end]) for id_, start, end in row["hits"]]
    return Turn(row["query"], hits, row["document_id"], row["answers"])


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)
