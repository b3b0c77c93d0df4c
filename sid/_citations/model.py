"""A citation, and what it is checked against."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from sid._spans import Span

_D = TypeVar("_D")
Status = Literal["shown", "unshown", "bad_range", "unknown", "unreadable"]
Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Source(Generic[_D]):
    """What is known of one id. `shown` and `in_context` are merged spans of `text`."""

    document: _D
    text: str
    metadata: Mapping[str, Any]
    shown: Sequence[Span]
    in_context: Sequence[Span]


class Place(NamedTuple):
    """Where a reference stands. References that share brackets share a place."""

    start: int
    end: int
    # In a structured answer, the keys and indices that lead to the string.
    path: Path = ()


@dataclass(frozen=True)
class Citation(Generic[_D]):
    """A reference in an answer, and what it points at."""

    # In the standard spelling, `004218#120:480`; as it was written if it is unreadable.
    reference: str
    id: str
    # `shown`: a model was given the range (for a bare id, any part).
    # `unshown`: the text is real, but no model was given all of it.
    # `bad_range`: the document is real, but has no such range. `unknown`: there is no such id.
    # `unreadable`: it looks like a reference, but doesn't say which text it means.
    status: Status
    document: _D | None = None
    span: Span | None = None
    text: str | None = None
    # Whether the citing agent's own history still displays it.
    in_context: bool = False
    places: tuple[Place, ...] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def valid(self) -> bool:
        return self.status == "shown"
