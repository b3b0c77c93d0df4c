"""Families whose documents travel with a conversation's own state."""

import sys
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from sid._spans import Span, merged
from sid.stores._codec import digest
from sid.stores._family import Draft, Family, Record
from sid.stores._memory import MemoryFamily

# What the tables that hold a record cost, roughly.
_RECORD_BYTES = 600


class RestoredFamily(MemoryFamily):
    """A family in memory that can take in documents under their old ids, and knows its size."""

    def __init__(self) -> None:
        self.nbytes = 0
        self._contested: set[str] = set()
        super().__init__()

    def adopt(self, records: Iterable[Record]) -> None:
        with self.lock:
            for record in records:
                known = self._by_id.get(record.id)
                if known is None and record.id not in self._contested:
                    self._keep(record)
                elif known is not None and known.data_id != record.data_id:
                    self._retire(known)

    def records(self) -> list[Record]:
        with self.lock:
            return list(self._by_id.values())

    def _retire(self, record: Record) -> None:
        """Histories that were joined gave one id to two documents, so it now names neither."""
        self._contested.add(record.id)
        del self._by_id[record.id]
        self._shown.pop(record.id, None)
        if self._by_data_id.get(record.data_id) is record:
            del self._by_data_id[record.data_id]

    def is_taken(self, model_facing_id: str) -> bool:
        return model_facing_id in self._by_id or model_facing_id in self._contested

    def _keep(self, record: Record) -> None:
        super()._keep(record)
        self.nbytes += _RECORD_BYTES + _size(record.document) + _size(record.origin)


def _size(value: Any) -> int:
    inside = value.values() if isinstance(value, dict) else value
    is_container = isinstance(value, (dict, list, tuple, set, frozenset))
    return sys.getsizeof(value) + (sum(map(_size, inside)) if is_container else 0)


class LayeredFamily(Family):
    """A stored family, beside documents that the conversation's state held before it had a store.

    Those are never copied into the store, so that what was deleted from it stays deleted.
    """

    def __init__(self, held: MemoryFamily, stored: Family) -> None:
        super().__init__(stored.token)
        self._held, self._stored = held, stored

    def claim(self, drafts: Sequence[Draft]) -> list[str]:
        held = [self._held.get(draft.data_id) for draft in drafts]
        others = [
            draft._replace(candidate_ids=self._not_held(draft.candidate_ids))
            for draft, record in zip(drafts, held, strict=True)
            if record is None
        ]
        stored = iter(self._stored.claim(others))
        return [record.id if record else next(stored) for record in held]

    def candidate_ids(self, data_id: Hashable) -> Iterator[str]:
        return self.id_stream.derived(digest(data_id))

    def _not_held(self, ids: Iterator[str]) -> Iterator[str]:
        return (id_ for id_ in ids if not self._held.is_taken(id_))

    def get(self, data_id: Hashable) -> Record | None:
        return self._held.get(data_id) or self._stored.get(data_id)

    def find(self, ids: Collection[str]) -> dict[str, Record]:
        return self._stored.find(list(self._not_held(iter(ids)))) | self._held.find(ids)

    def shown(self, ids: Collection[str]) -> dict[str, list[Span]]:
        held, stored = self._held.shown(ids), self._stored.shown(ids)
        return {id_: merged([*held[id_], *stored[id_]]) for id_ in ids}

    def note_shown(self, shown: Mapping[str, Sequence[Span]]) -> None:
        self._held.note_shown(shown)
        self._stored.note_shown(shown)

    def is_empty(self) -> bool:
        return self._held.is_empty() and self._stored.is_empty()

    def data_ids(self) -> Collection[Hashable]:
        return dict.fromkeys([*self._held.data_ids(), *self._stored.data_ids()]).keys()
