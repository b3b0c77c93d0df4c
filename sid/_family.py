"""A family: the documents and ids that all the forks of one conversation share."""

import copy
import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

from sid._checks import MAX_TEXT_CHARS, check_text, echo
from sid._spans import Span, insert
from sid.id_stream import IdStream

_IMMUTABLE = frozenset({str, int, float, bool, bytes, type(None)})


# Never changed, but a frozen class or a tuple is slower to make.
@dataclass(slots=True)
class Record:
    id: str
    data_id: Hashable
    document: dict[str, Any]
    # What an adapter needs to rebuild its framework's object. Never displayed.
    origin: dict[str, Any] | None = None

    def draft(self, candidate_ids: Iterator[str], shown: Sequence[Span] = ()) -> "Draft":
        return Draft(self.data_id, self.document, self.origin, candidate_ids, shown)


class Draft(NamedTuple):
    """A document that needs an id, unless its `data_id` has one."""

    data_id: Hashable
    document: dict[str, Any]
    origin: dict[str, Any] | None
    # In order of preference. Raises `IdSpaceExhausted` rather than ending.
    candidate_ids: Iterator[str]
    shown: Sequence[Span] = ()

    def record(self, model_facing_id: str) -> Record:
        return Record(model_facing_id, self.data_id, self.document, self.origin)


class Family(ABC):
    """Safe across threads. An id, once given, names the same document for good."""

    def __init__(self, token: str | None = None) -> None:
        self.token = token or os.urandom(16).hex()
        self.id_stream = IdStream()

    @abstractmethod
    def claim(self, drafts: Sequence[Draft]) -> list[str]:
        """The id of each draft, storing the new ones and noting the ranges shown."""

    @abstractmethod
    def get(self, data_id: Hashable) -> Record | None: ...

    @abstractmethod
    def find(self, ids: Collection[str]) -> dict[str, Record]:
        """The records of those ids that are known."""

    @abstractmethod
    def shown(self, ids: Collection[str]) -> dict[str, list[Span]]:
        """The merged ranges that the tools have shown to any agent."""

    @abstractmethod
    def data_ids(self) -> Collection[Hashable]: ...

    def add(self, data_id: Hashable, document: Mapping[str, Any]) -> str:
        if record := self.get(data_id):
            return record.id
        return self.add_all({data_id: document})[0]

    def add_all(self, documents: Mapping[Hashable, Mapping[str, Any]]) -> list[str]:
        return self.claim(
            [
                Draft(data_id, own_copy(data_id, document), None, self.candidate_ids(data_id))
                for data_id, document in documents.items()
            ]
        )

    def candidate_ids(self, data_id: Hashable) -> Iterator[str]:
        return self.id_stream

    def reserves(self, model_facing_id: str) -> bool:
        """Whether an id is known to have been used, though its document is lost."""
        return False

    def __reduce__(self) -> tuple[Any, ...]:
        """`pickle` and `deepcopy` give an independent family, in memory, with the same ids."""
        records = [record for record in map(self.get, list(self.data_ids())) if record]
        return MemoryFamily, (records, self.id_stream)


@runtime_checkable
class Store(Protocol):
    """Where families outlive the process."""

    def family(self, name: str) -> Family: ...

    def delete_family(self, name: str) -> None: ...


def own_copy(data_id: Hashable, document: Mapping[str, Any]) -> dict[str, Any]:
    """A copy that later changes to the caller's record cannot reach."""
    if type(document) is not dict and not isinstance(document, Mapping):
        raise TypeError(f"document {echo(data_id)} must be a mapping, got {echo(document)}")
    result = dict(document)
    for field, value in result.items():
        if isinstance(value, str):
            if len(value) > MAX_TEXT_CHARS:
                check_text(value, f"field {echo(field)} of document {echo(data_id)}")
        elif type(value) not in _IMMUTABLE:
            result[field] = copy.deepcopy(value)
    return result


class MemoryFamily(Family):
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
            new: dict[str, Record] = {}
            for draft in drafts:
                if draft.data_id not in self._by_data_id:
                    free = self._first_free(draft.candidate_ids, new)
                    new[free] = draft.record(free)
            for record in new.values():
                self._keep(record)
            ids = [self._by_data_id[draft.data_id].id for draft in drafts]
            for model_facing_id, draft in zip(ids, drafts, strict=True):
                self._note_shown(model_facing_id, draft.shown)
        return ids

    def _first_free(self, candidates: Iterator[str], also_taken: Collection[str] = ()) -> str:
        while self.is_taken(candidate := next(candidates)) or candidate in also_taken:
            pass
        return candidate

    def is_taken(self, model_facing_id: str) -> bool:
        return model_facing_id in self._by_id

    def _keep(self, record: Record) -> None:
        self._by_id[record.id] = record
        self._by_data_id.setdefault(record.data_id, record)

    def _note_shown(self, model_facing_id: str, spans: Sequence[Span]) -> None:
        for span in spans:
            insert(self._shown.setdefault(model_facing_id, []), *span)

    def get(self, data_id: Hashable) -> Record | None:
        return self._by_data_id.get(data_id)

    def find(self, ids: Collection[str]) -> dict[str, Record]:
        return {record.id: record for record in map(self._by_id.get, ids) if record}

    def shown(self, ids: Collection[str]) -> dict[str, list[Span]]:
        return {id_: list(self._shown.get(id_, ())) for id_ in ids}

    def data_ids(self) -> Collection[Hashable]:
        return self._by_data_id.keys()
