"""Our state for the framework's objects, which can be neither hashed nor given attributes."""

import threading
import weakref
from collections.abc import Callable
from typing import Generic, TypeVar

_V = TypeVar("_V")


class Attached(Generic[_V]):
    """One value for each object, for as long as that object lives."""

    def __init__(self) -> None:
        self._values: dict[int, _V] = {}
        self._lock = threading.Lock()

    def get(self, owner: object, make: Callable[[], _V]) -> _V:
        with self._lock:
            if id(owner) not in self._values:
                self._values[id(owner)] = make()
                weakref.finalize(owner, self._values.pop, id(owner))
            return self._values[id(owner)]
