"""A citation, and what it is checked against."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from sid._citations import origins
from sid._spans import Span

_D = TypeVar("_D")
Status = Literal["shown", "unshown", "bad_range", "unknown", "unreadable"]
Path = tuple[str | int, ...]


class Excerpts:
    """A text of which only some pieces are known. A slice must lie within those."""

    def __init__(self, length: int, pieces: Iterable[tuple[int, str]]) -> None:
        self._length = length
        self._starts: list[int] = []
        runs: list[list[str]] = []
        end = -1
        for start, piece in sorted(pieces):
            if start > end:
                self._starts.append(end := start)
                runs.append([])
            runs[-1].append(piece[end - start :])
            end = max(end, start + len(piece))
        self._runs = ["".join(run) for run in runs]

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> str:
        index = bisect_right(self._starts, part.start) - 1
        offset = self._starts[index]
        return self._runs[index][part.start - offset : part.stop - offset]


@dataclass(frozen=True)
class Source(Generic[_D]):
    """What is known of one id. `shown` and `in_context` are merged spans of `text`."""

    document: _D
    text: str | Excerpts
    metadata: Mapping[str, Any]
    shown: Sequence[Span]
    in_context: Sequence[Span]


class Place(NamedTuple):
    """Where a reference stands. References that share brackets share a place."""

    start: int
    end: int
    # What stands there, brackets and all.
    text: str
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
    # The cited text that a model was given: the range, or for a bare id the parts that were shown.
    quote: str | None = None

    @property
    def valid(self) -> bool:
        return self.status == "shown"

    @property
    def title(self) -> str | None:
        """The source's title, or else the name of its file."""
        return origins.title(self.metadata)

    @property
    def url(self) -> str | None:
        """The source's link, if that is http or https."""
        return origins.url(self.metadata)

    @property
    def page(self) -> str | None:
        return origins.page(self.metadata)


class Marker(NamedTuple):
    """What a person sees in place of references."""

    numbers: tuple[int, ...]
    # Whether any of them was invalid.
    unverified: bool


@dataclass(frozen=True)
class Note:
    """A footnote. Its texts are plain, and not escaped."""

    number: int
    title: str | None
    url: str | None
    page: str | None
    quote: str
    citation: Citation[Any] = field(compare=False, repr=False)
