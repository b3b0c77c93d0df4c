"""One conversation's documents and ids, as this process holds them."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sid.adapters import RECENT, Exchange, History, Presenter
from sid.stores import Family, LayeredFamily, RestoredFamily, check_version, pack, reading, unpack

_EXPORT_VERSION = 1
_SESSION_BYTES = 4000
_NO_OPTIONS = Presenter()


class Session:
    """It goes on while its chat log has the same `key`.

    Args:
        key: `None` for a chat log that has none.
        stored: The conversation's family in a store, if there is one.
        name: That family's name.
    """

    def __init__(
        self, key: int | None, stored: Family | None = None, name: str | None = None
    ) -> None:
        self.key = key
        self.name = name
        # The key was made up for an empty chat log, which has yet to be given it.
        self.is_provisional = False
        self.token = os.urandom(12).hex()
        # The memory that used it last, if that still lives.
        self.memory: Callable[[], object] = lambda: None
        self.held = RestoredFamily()
        self.history = History()
        self._stored = stored
        self._prompts: list[Sequence[str]] = []
        self._lock = threading.Lock()

    def exchange(self, presenter: Presenter = _NO_OPTIONS) -> Exchange:
        family = self._stored or self.held
        if self._stored and not self.held.is_empty():
            family = LayeredFamily(self.held, self._stored)
        return Exchange(family, self.history, presenter)

    def keep(self) -> None:
        RECENT.keep(self, _SESSION_BYTES + self.held.nbytes + self.history.nbytes)

    def note_sent(self, texts: Sequence[str]) -> None:
        """Never blocks: `record_sent` does the work."""
        self._prompts.append(texts)

    def record_sent(self) -> None:
        with self._lock:
            exchange = self.exchange()
            while self._prompts:
                if shown := exchange.newly_sent(self._prompts.pop()):
                    exchange.family.note_shown(shown)

    def export(self) -> dict[str, Any]:
        self.record_sent()
        family = self.exchange().family
        records = [record for record in map(family.get, list(family.data_ids())) if record]
        shown = family.shown([record.id for record in records])
        return {
            "version": _EXPORT_VERSION,
            "documents": list(map(pack, records)),
            "shown": {id_: list(map(list, spans)) for id_, spans in shown.items()},
        }

    def take_in(self, exported: Mapping[str, Any]) -> None:
        with reading(what := "the value of documents="):
            check_version(exported["version"], _EXPORT_VERSION, what)
            self.held.adopt([unpack(data, what) for data in exported["documents"]])
            self.held.note_shown(exported["shown"])
