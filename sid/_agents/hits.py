"""A retriever's hit, and what makes two hits the same document."""

import hashlib
import json
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sid._checks import check_text, well_formed
from sid._format.rendering import display_value, plain
from sid.stores._family import Record

TEXT_FIELD = "content"
MAX_FIELD_CHARS = 200
# Where a hit came from, under either framework's names.
_SOURCE_KEYS = ("source", "page", "file_path", "file_name", "page_label")
_SHORTEST_EMBEDDING = 64


class Hit(NamedTuple):
    text: str
    metadata: Mapping[str, Any]
    # Whatever else the adapter needs to rebuild the original, such as its id.
    extra: dict[str, Any]
    hidden_keys: Collection[str] = ()

    @property
    def has_text(self) -> bool:
        return bool(self.text) and not self.text.isspace()

    @classmethod
    def of(cls, record: Record) -> "Hit":
        """The hit that a record was made from, in containers of its own."""
        document = dict(record.document)
        text = document.pop(TEXT_FIELD, "")
        origin = _detached(record.origin or {"metadata": document, "extra": {}})
        return cls(text, origin["metadata"], origin["extra"])

    def identify(self, display_fields: Sequence[str]) -> tuple[str, dict[str, Any]]:
        """This hit's `data_id`, and the document to display."""
        text = well_formed(check_text(self.text, "a hit's text"))
        fields = {
            f"meta_{key}" if key == TEXT_FIELD else key: _for_display(value)
            for key in display_fields
            if key not in self.hidden_keys and (value := self._field(key))
        }
        source = {
            key: display_value(value)
            for key in _SOURCE_KEYS
            if (value := self._field(key)) is not None
        }
        digest = hashlib.blake2b(json.dumps([fields, source], sort_keys=True).encode())
        digest.update(text.encode())
        return digest.hexdigest()[:32], {**fields, TEXT_FIELD: text}

    def _field(self, key: str) -> Any:
        value = plain(self.metadata.get(key))
        return (
            None if _is_null(value) or (isinstance(value, float) and math.isnan(value)) else value
        )

    def origin(self) -> dict[str, Any]:
        metadata = {key: value for key, value in self.metadata.items() if not _is_embedding(value)}
        return {"metadata": _detached(metadata), "extra": self.extra}


def _for_display(value: Any) -> int | str:
    if type(value) in (int, bool):
        return value  # type: ignore[no-any-return]
    text = display_value(value)
    return well_formed(text if len(text) <= MAX_FIELD_CHARS else text[: MAX_FIELD_CHARS - 1] + "…")


def _is_null(value: Any) -> bool:
    """`pandas.NA` cannot be tested for truth, and `pandas.NaT` passes for a date."""
    return type(value).__name__ in ("NAType", "NaTType")


def _is_embedding(value: Any) -> bool:
    """Some stores return each hit's vector, which is several times the size of its text."""
    value = plain(value)
    return (
        isinstance(value, list)
        and len(value) >= _SHORTEST_EMBEDDING
        and all(isinstance(plain(item), float) for item in value)
    )


def _detached(value: Any) -> Any:
    """Copy containers only: metadata may hold objects that `deepcopy` cannot copy."""
    if _is_null(value):
        return None
    if type(value) is dict:
        return {key: _detached(item) for key, item in value.items()}
    return [_detached(item) for item in value] if type(value) is list else value
