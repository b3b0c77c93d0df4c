"""The read-only mappings that a `DocumentCache` exposes."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, TypeVar

from sid._checks import brief_repr
from sid._sdk.ledger import Ledger
from sid._spans import Span, merged
from sid.stores._family import Family, Record

_V = TypeVar("_V")


def record_of(family: Family, data_id: Hashable) -> Record:
    if record := family.get(data_id):
        return record
    raise KeyError(f"data_id {brief_repr(data_id)} not found in the document cache")


class _ByDataId(Mapping[Hashable, _V]):
    def __init__(self, family: Family) -> None:
        self._family = family

    def __iter__(self) -> Iterator[Hashable]:
        # A copy, as another fork may add a document meanwhile.
        return iter(list(self._family.data_ids()))

    def __len__(self) -> int:
        return len(self._family.data_ids())

    def __repr__(self) -> str:
        return repr(dict(self))


class Documents(_ByDataId[dict[str, Any]]):
    def __getitem__(self, data_id: Hashable) -> dict[str, Any]:
        return record_of(self._family, data_id).document


class SeenLedger(_ByDataId[list[Span]]):
    """The ranges seen of each document, in any of its fields."""

    def __init__(self, family: Family, ledger: Ledger) -> None:
        super().__init__(family)
        self._ledger = ledger

    def __getitem__(self, data_id: Hashable) -> list[Span]:
        fields = record_of(self._family, data_id).document
        return merged(span for field in fields for span in self._ledger.get((data_id, field)))
