"""A family: the documents and ids that all the forks of one conversation share."""

import copy
import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, runtime_checkable

from sid._checks import MAX_TEXT_CHARS, brief_repr, check_text
from sid._spans import Span
from sid.id_stream import IdStream

KEY_SEPARATOR = "/sid-key:"
# The field of a document that holds a hit's text.
TEXT_FIELD = "content"
_IMMUTABLE = frozenset({str, int, float, bool, bytes, type(None)})


# Never changed, but a frozen class or a tuple is slower to make.
@dataclass(slots=True)
class Record:
    id: str
    data_id: Hashable
    document: dict[str, Any]
    # What an adapter needs to rebuild its framework's object. Never displayed.
    origin: dict[str, Any] | None = None


class Draft(NamedTuple):
    """A document that needs an id, unless its `data_id` has one."""

    data_id: Hashable
    document: dict[str, Any]
    origin: dict[str, Any] | None
    # In order of preference. Raises `IdSpaceExhausted` rather than ending.
    candidate_ids: Iterator[str]

    def record(self, model_facing_id: str) -> Record:
        return Record(model_facing_id, self.data_id, self.document, self.origin)


class Family(ABC):
    """Safe across threads. An id, once given, names the same document for good."""

    # Set on a family that a conversation of format version 1 filled, whose `data_id`s differ.
    may_hold_version_1 = False

    def __init__(self, token: str | None = None) -> None:
        self.token = token or os.urandom(16).hex()
        self.id_stream = IdStream()

    @abstractmethod
    def claim(self, drafts: Sequence[Draft]) -> list[str]:
        """The id of each draft, storing those that are new: all of them, or none."""

    @abstractmethod
    def get(self, data_id: Hashable) -> Record | None: ...

    @abstractmethod
    def find(self, ids: Collection[str]) -> dict[str, Record]:
        """The records of those ids that are known."""

    @abstractmethod
    def shown(self, ids: Collection[str]) -> dict[str, list[Span]]:
        """The merged ranges that have been noted as shown."""

    @abstractmethod
    def note_shown(self, shown: Mapping[str, Sequence[Span]]) -> None:
        """Record ranges that have reached a model, by id. An unknown id is ignored."""

    @abstractmethod
    def is_empty(self) -> bool: ...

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


@runtime_checkable
class Store(Protocol):
    """Where families outlive the process."""

    def family(self, name: str) -> Family:
        """The family of this name. It is empty until a document is added."""

    def delete_family(self, name: str) -> None:
        """Delete the family of this name, and those named `keyed_name(name, key)`."""


def keyed_name(name: str, key: str) -> str:
    """The name of the family of one conversation among those that have had the id `name`."""
    return f"{name}{KEY_SEPARATOR}{key}"


def own_copy(data_id: Hashable, document: Mapping[str, Any]) -> dict[str, Any]:
    """A copy that later changes to the caller's record cannot reach."""
    if type(document) is not dict and not isinstance(document, Mapping):
        raise TypeError(
            f"document {brief_repr(data_id)} must be a mapping, got {brief_repr(document)}"
        )
    result = dict(document)
    for field, value in result.items():
        if isinstance(value, str):
            if len(value) > MAX_TEXT_CHARS:
                check_text(value, f"field {brief_repr(field)} of document {brief_repr(data_id)}")
        elif type(value) not in _IMMUTABLE:
            result[field] = copy.deepcopy(value)
    return result
