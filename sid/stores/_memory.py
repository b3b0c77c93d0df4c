"""A family in this process's memory."""

import threading
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

from sid._spans import Span, insert
from sid.id_stream import IdStream
from sid.stores._allocator import allocate
from sid.stores._family import Draft, Family, Record, own_copy


class MemoryFamily(Family):
    """Lives as long as something holds it."""

    def __init__(self, records: Iterable[Record] = (), id_stream: IdStream | None = None) -> None:
        super().__init__()
        self.id_stream = id_stream or self.id_stream
        self.lock = threading.RLock()
        self._by_id: dict[str, Record] = {}
        self._by_data_id: dict[Hashable, Record] = {}
        self._shown: dict[str, list[Span]] = {}
        for record in records:
            self._keep(record)

    def add(self, data_id: Hashable, document: Mapping[str, Any]) -> str:
        with self.lock:
            if not (record := self._by_data_id.get(data_id)):
                document = own_copy(data_id, document)
                # A direct call is much cheaper than `next` on an iterator written in Python.
                while self.is_taken(model_facing_id := self.id_stream.mint()):
                    pass
                record = Record(model_facing_id, data_id, document)
                self._keep(record)
        return record.id

    def claim(self, drafts: Sequence[Draft]) -> list[str]:
        with self.lock:
            # Every id is found before anything is kept, so a failure stores nothing.
            new = {d.data_id: d for d in drafts if d.data_id not in self._by_data_id}.values()
            free = allocate([draft.candidate_ids for draft in new], self._taken_among)
            for draft, model_facing_id in zip(new, free, strict=True):
                self._keep(draft.record(model_facing_id))
            return [self._by_data_id[draft.data_id].id for draft in drafts]

    def _taken_among(self, ids: list[str]) -> list[str]:
        return list(filter(self.is_taken, ids))

    def is_taken(self, model_facing_id: str) -> bool:
        return model_facing_id in self._by_id

    def _keep(self, record: Record) -> None:
        self._by_id[record.id] = record
        self._by_data_id.setdefault(record.data_id, record)

    def get(self, data_id: Hashable) -> Record | None:
        return self._by_data_id.get(data_id)

    def find(self, ids: Collection[str]) -> dict[str, Record]:
        return {record.id: record for record in map(self._by_id.get, ids) if record}

    def shown(self, ids: Collection[str]) -> dict[str, list[Span]]:
        return {id_: list(self._shown.get(id_, ())) for id_ in ids}

    def data_ids(self) -> Collection[Hashable]:
        return self._by_data_id.keys()

    def note_shown(self, shown: Mapping[str, Sequence[Span]]) -> None:
        with self.lock:
            for model_facing_id in self.find(shown):
                for start, end in shown[model_facing_id]:
                    insert(self._shown.setdefault(model_facing_id, []), start, end)

    def is_empty(self) -> bool:
        return not self._by_id

    def __reduce__(self) -> tuple[Any, ...]:
        """`pickle` and `deepcopy` give an independent family with the same ids."""
        return MemoryFamily, (list(self._by_id.values()), self.id_stream), {"_shown": self._shown}
