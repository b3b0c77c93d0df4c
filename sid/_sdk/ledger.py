"""Which ranges of which texts one agent has been shown."""

import threading
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from sid._spans import Span, insert

_Layer = dict[Hashable, list[Span]]


class Ledger:
    """Forks share frozen layers and copy an entry when they first change it."""

    def __init__(self, frozen: tuple[_Layer, ...] = ()) -> None:
        self._own: _Layer = {}
        self._frozen = frozen
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Sequence[Span]:
        if key in (own := self._own):
            return own[key]
        for layer in self._frozen:
            if key in layer:
                return layer[key]
        return ()

    def add(self, key: Hashable, spans: Iterable[Span]) -> None:
        with self._lock:
            if (ranges := self._own.get(key)) is None:
                ranges = self._own[key] = [*self.get(key)] if self._frozen else []
            for start, end in spans:
                insert(ranges, start, end)

    def fork(self) -> "Ledger":
        with self._lock:
            if self._own:
                newest, older = self._own, self._frozen
                # Layers at least double in size, so a look-up passes through few of them.
                while older and len(older[0]) <= 2 * len(newest):
                    newest, older = older[0] | newest, older[1:]
                self._frozen = (newest, *older)
                self._own = {}
            return Ledger(self._frozen)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ledger, (self.fork()._frozen,)
