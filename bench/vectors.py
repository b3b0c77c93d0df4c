"""MiniLM on one thread, and a file of the vectors that it has made."""

import functools
import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from fastembed import TextEmbedding

from examples.minilm import MODEL

Embed = Callable[[Sequence[str]], Sequence[np.ndarray]]


@functools.cache
def _model() -> TextEmbedding:
    return TextEmbedding(MODEL, threads=1)


def minilm(texts: Sequence[str]) -> list[np.ndarray]:
    # A batch is padded to its longest text, so texts of one length go together.
    in_order = sorted(set(texts), key=len)
    vectors = dict(zip(in_order, _model().embed(in_order, batch_size=8), strict=True))
    return [vectors[text].astype(np.float32) for text in texts]


def cached_minilm(path: Path) -> Embed:
    """Embeds each distinct text once, in this run or any later one."""
    database = sqlite3.connect(path)
    database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
    rows = database.execute("SELECT text, vector FROM vectors")
    known = {text: np.frombuffer(vector, np.float32) for text, vector in rows}

    def embed(texts: Sequence[str]) -> list[np.ndarray]:
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, minilm(new), strict=True))
            with database:
                rows = [(text, known[text].tobytes()) for text in new]
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        return [known[text] for text in texts]

    return embed
