"""SQLite's `snippet()` as a selector, for a baseline."""

import functools
import re
import sqlite3
from collections.abc import Sequence

from bench.corpus import Span

# FTS5 ranks a snippet by how many query words it has, so common words would mislead it.
_COMMON = re.compile(
    r"an?|and|are|as|at|be|by|did|do|does|for|how|i[nst]|o[fnr]|th(at|e)|to|w(as|ere|ith)|"
    r"wh(at|en|ere|ich|o|y)"
)


class Fts5:
    """50 tokens of each text, with Porter stemming in English."""

    def select(
        self, query: str, texts: Sequence[str], *, language: str = "english"
    ) -> list[list[Span]]:
        words = [word for word in re.findall(r"\w+", query.lower()) if not _COMMON.fullmatch(word)]
        any_word = " OR ".join(f'"{word}"' for word in words) or '""'
        return [[_snippet(any_word, text, language)] for text in texts]


def _snippet(match: str, text: str, language: str) -> Span:
    statement = "SELECT snippet(t, 0, '', '', '', 50) FROM t WHERE t MATCH ?"
    row = _table(text, language).execute(statement, [match]).fetchone()
    found = row[0] if row else re.match(r"\W*(\w+\W*){0,50}", text)[0]
    start = text.index(found)
    return start, start + len(found)


@functools.lru_cache(maxsize=64)
def _table(text: str, language: str) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    tokenizer = "porter unicode61" if language == "english" else "unicode61"
    database.execute(f"CREATE VIRTUAL TABLE t USING fts5(body, tokenize='{tokenizer}')")
    database.execute("INSERT INTO t VALUES (?)", [text])
    return database
