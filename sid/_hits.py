"""A search's hit."""

import copy
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from sid._checks import brief_repr, check_list, check_text
from sid._spans import Span
from sid.stores import TEXT_FIELD, Record

PINS_KEY = "sid_pins"


@dataclass(frozen=True, slots=True)
class Hit:
    """One result of a search.

    Args:
        text: The text that views are cut from.
        metadata: Where it came from, and anything else. Ranges of the text under the key
            `sid_pins` are always shown.
        extra: What an adapter needs to rebuild its framework's object. It is never displayed.
        default_fields: The metadata keys to display unless `display_fields` is given.
        hidden_fields: The metadata keys that are never displayed.
        source_id: Tells equal texts apart when their metadata names no source.
    """

    text: str
    metadata: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    extra: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)
    default_fields: Sequence[str] = field(default=("title",), repr=False, compare=False)
    hidden_fields: Collection[str] = field(default=(), repr=False, compare=False)
    source_id: str | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_text(self.text, "a hit's text")
        if type(self.metadata) is not dict and not isinstance(self.metadata, Mapping):
            raise TypeError(f"a hit's metadata must be a mapping, got {brief_repr(self.metadata)}")

    @property
    def has_text(self) -> bool:
        return bool(self.text) and not self.text.isspace()

    @property
    def pins(self) -> Sequence[Span]:
        pins: Sequence[Span] = self.metadata.get(PINS_KEY) or ()
        return pins


def as_hits(hits: Iterable[Hit | str]) -> list[Hit]:
    return [hit if isinstance(hit, Hit) else Hit(hit) for hit in check_list("hits", hits)]


def text_of(record: Record) -> str:
    """Empty for a record without text, which can be added through a `DocumentCache`."""
    text = record.document.get(TEXT_FIELD)
    return text if isinstance(text, str) else ""


def fields_of(record: Record) -> dict[str, Any]:
    return {name: value for name, value in record.document.items() if name != TEXT_FIELD}


def hit_of(record: Record) -> Hit:
    """The hit that a record was made from, in containers of its own."""
    origin = copy.deepcopy(record.origin or {"metadata": fields_of(record), "extra": {}})
    return Hit(text_of(record), origin["metadata"], extra=origin["extra"])
