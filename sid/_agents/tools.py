"""The names of the tools, and the descriptions that teach a model the format."""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from sid._checks import brief_repr

SEARCH, READ, REPORT = "search", "read", "report_helpful_ids"
MAX_READ_CHARS = 10_000

_SEARCH_DESCRIPTION = (
    "Search {about}. Results are excerpts, each in a doc element. An id such as 004218#120:480 "
    "means characters 120 to 480 of document 004218, doc_length is that document's whole "
    'length, and "..." marks a cut. A "seen" marker with a range stands for text that appears '
    "earlier in this conversation, under the same id and offsets. For more of a document, call "
    "read. Cite what you use by its id in square brackets, like [004218#120:480]."
)
READ_DESCRIPTION = (
    "Read a document that a search found, yours or another agent's. Give its id, like 004218, "
    "to read from the start, or add any range of characters, like 004218#480:2000. Returns at "
    f"most {MAX_READ_CHARS:,} characters, in full. Cite what you use by its id in square "
    "brackets, like [004218#480:2000]."
)
REPORT_DESCRIPTION = (
    "Finish by reporting the documents that help to answer the request, most helpful first. "
    "Call this once, on its own, when you have searched enough."
)

_NAME = re.compile(r"[A-Za-z0-9_-]{1,57}")
_R = TypeVar("_R")


class SearchTool(NamedTuple):
    name: str
    description: str


def search_tools(
    retrievers: _R | Mapping[str, _R] | None, about: str | Mapping[str, str] | None
) -> dict[SearchTool, _R]:
    """One retriever becomes `search`; several, by name, become `search_<name>`."""
    if retrievers is None:
        return {}
    if not isinstance(retrievers, Mapping):
        if isinstance(about, Mapping):
            raise TypeError("with one retriever, description must be a string")
        return {_search_tool(SEARCH, about or "the documents"): retrievers}
    if isinstance(about, str):
        raise TypeError("with named retrievers, description must map their names to strings")
    about = about or {}
    for name in (*retrievers, *about):
        if name not in retrievers:
            raise ValueError(f"description names {brief_repr(name)}, which is not a retriever")
        if not _NAME.fullmatch(name):
            raise ValueError(
                f"a retriever's name needs 1 to 57 letters, digits, '_' or '-'; "
                f"got {brief_repr(name)}"
            )
    return {
        _search_tool(f"{SEARCH}_{name}", about.get(name, name)): retriever
        for name, retriever in retrievers.items()
    }


def _search_tool(name: str, about: str) -> SearchTool:
    return SearchTool(name, _SEARCH_DESCRIPTION.format(about=about.rstrip(". ")))
