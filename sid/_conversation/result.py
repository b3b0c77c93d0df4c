"""What a search, a read or a report gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sid._hits import Hit, hit_of
from sid._spans import Span, merged
from sid.stores import Record

Shown = dict[str, list[Span]]


@dataclass(frozen=True)
class Result:
    """The text for the model, and the documents behind it."""

    text: str
    records: Sequence[Record] = ()
    # The ranges that `text` displays, by id.
    shown: Shown = field(default_factory=dict)
    # For a search, the view of each hit that has one, by its place among the hits.
    views: dict[int, str] = field(default_factory=dict)

    @property
    def ids(self) -> list[str]:
        return [record.id for record in self.records]

    @property
    def hits(self) -> list[Hit]:
        return list(map(hit_of, self.records))


def joined(*parts: Shown) -> Shown:
    """The ranges that are in any of the parts, merged."""
    spans: Shown = {}
    for part in parts:
        for id_, own in part.items():
            spans.setdefault(id_, []).extend((start, end) for start, end in own)
    return {id_: merged(own) for id_, own in spans.items()}
