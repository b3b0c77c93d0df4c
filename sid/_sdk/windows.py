"""The fixed BM25 window, over a new text or one that was analysed before."""

import sys
import threading
from collections import OrderedDict
from typing import Any

from sid import _engine
from sid._checks import check_language, check_query, check_size, check_text
from sid._spans import Span

SNIPPET_SIZE_DEFAULT = 50
MAX_ANALYSIS_BYTES = 64 * 2**20
# A shorter text is read about as fast as its analysis is looked up.
_WORTH_KEEPING_CHARS = 2000
_ENTRY_BYTES = 512


def bm25_snippet_with_stride(
    query: str,
    content: str,
    window_size: int = SNIPPET_SIZE_DEFAULT,
    stride: int = 10,
    language: str = "english",
) -> Span:
    """The best run of `window_size` words in `content`, among those `stride` words apart."""
    size, stride = check_size("window_size", window_size), check_size("stride", stride)
    return _engine.best_window(
        check_query(query), check_text(content), size, stride, check_language(language)
    )


class WindowFinder:
    """Analyses a text once it has come up twice, and keeps the most recently used analyses."""

    def __init__(self, max_bytes: int = MAX_ANALYSIS_BYTES) -> None:
        self._max_bytes = max_bytes
        self._entries: OrderedDict[tuple[str, str], tuple[_engine.Index | None, int]]
        self._entries = OrderedDict()
        self._lock = threading.Lock()
        self.nbytes = 0

    def best(self, query: str, text: str, size: int, language: str) -> Span:
        check_query(query)
        index = self._index(text, language) if len(text) >= _WORTH_KEEPING_CHARS else None
        if index and (span := index.snippet(query, size)):
            return span
        return _engine.snippets(query, (text,), size, language)[0]

    def _index(self, text: str, language: str) -> _engine.Index | None:
        key = (check_text(text), language)
        with self._lock:
            if entry := self._entries.get(key):
                self._entries.move_to_end(key)
        if entry and entry[0]:
            return entry[0]
        # The key keeps the text alive, so the text counts towards the bound.
        nbytes = sys.getsizeof(text) + _ENTRY_BYTES
        if nbytes > self._max_bytes // 4:
            return None
        index = _engine.Index(text, language) if entry else None
        nbytes += index.nbytes if index else 0
        with self._lock:
            self.nbytes += nbytes - self._entries.get(key, (None, 0))[1]
            self._entries[key] = (index, nbytes)
            while self.nbytes > self._max_bytes:
                self.nbytes -= self._entries.popitem(last=False)[1][1]
        return index

    def __reduce__(self) -> tuple[Any, ...]:
        return WindowFinder, (self._max_bytes,)
