"""Decides how long the adapters' caches stay in memory."""

import threading
import weakref
from collections import OrderedDict
from typing import Generic, TypeVar

_V = TypeVar("_V")
MAX_RECENT_BYTES = 64 * 2**20


class Attached(Generic[_V]):
    """A value for each of some objects, while it lives. They need be neither hashable nor open."""

    def __init__(self) -> None:
        self._values: dict[int, _V] = {}

    def get(self, owner: object) -> _V | None:
        return self._values.get(id(owner))

    def set(self, owner: object, value: _V) -> None:
        self.setdefault(owner, value)
        self._values[id(owner)] = value

    def setdefault(self, owner: object, value: _V) -> _V:
        if id(owner) not in self._values:
            weakref.finalize(owner, self._values.pop, id(owner), None).atexit = False
        return self._values.setdefault(id(owner), value)


class Recent:
    """Keeps the most recently used objects alive, up to a total size."""

    def __init__(self, max_bytes: int = MAX_RECENT_BYTES) -> None:
        self.max_bytes = max_bytes
        self.nbytes = 0
        self._sizes: OrderedDict[object, int] = OrderedDict()
        self._lock = threading.RLock()

    def keep(self, item: object, nbytes: int) -> None:
        with self._lock:
            self.drop(item)
            if nbytes <= self.max_bytes:
                self._sizes[item] = nbytes
                self.nbytes += nbytes
            while self.nbytes > self.max_bytes:
                self.nbytes -= self._sizes.popitem(last=False)[1]

    def drop(self, item: object) -> None:
        with self._lock:
            self.nbytes -= self._sizes.pop(item, 0)


RECENT = Recent()
