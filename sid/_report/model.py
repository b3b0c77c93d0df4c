"""The rows of a report."""

from dataclasses import dataclass
from typing import Literal

from sid._spans import Span


@dataclass(frozen=True)
class Coverage:
    """What one agent had of one document."""

    shown: list[Span]
    # Came up again after it was shown, and was sent as a marker.
    masked: list[Span]
    unseen: list[Span]


@dataclass(frozen=True)
class DocumentFigures:
    id: str
    title: str
    text: str
    agents: dict[str, Coverage]


@dataclass(frozen=True)
class Turn:
    """One tool result, and what its hits would have cost in full."""

    agent: str
    tool: Literal["search", "read"]
    ids: list[str]
    sent_tokens: int
    plain_tokens: int
