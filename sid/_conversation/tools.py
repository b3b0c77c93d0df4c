"""The tools' names, their arguments, and the descriptions that teach a model the format."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeVar

from sid._checks import MAX_QUERY_CHARS, brief_repr, check_list
from sid._conversation.reading import MAX_READ_CHARS
from sid._errors import ToolCallError

_R = TypeVar("_R")
SEARCH, READ, REPORT = "search", "read", "report_helpful_ids"
MAX_LIMIT = 100
MAX_SNIPPET_SIZE = 2000

_FORMAT = (
    "Results are excerpts, each in a doc element. An id such as 004218#120:480 "
    "means characters 120 to 480 of document 004218, doc_length is that document's whole "
    'length, and "..." marks a cut. A "seen" marker with a range stands for text that appears '
    "earlier in this conversation, under the same id and offsets."
)
_CITE = "Cite what you use by its id in square brackets, like [004218#120:480]."
_READ = (
    "Read a document that a tool found, for you or for another agent. Give its id, like 004218, "
    "to read from the start, or add any range of characters, like 004218#480:2000. Returns at "
    f"most {MAX_READ_CHARS:,} characters, in full. To find something in a long document, give a "
    "query as well."
)
_REPORT = (
    "Finish by reporting the documents that help to answer the request, most helpful first. "
    "Call this once, on its own, when you have searched enough."
)


def _parameter(kind: str, description: str, **more: Any) -> dict[str, Any]:
    return {"type": kind, "description": description, **more}


_QUERY = _parameter("string", "What to look for, in the words that the documents would use.")
_SEARCH_OPTIONS = {
    "limit": _parameter("integer", f"The most results to return, up to {MAX_LIMIT}."),
    "snippet_size": _parameter("integer", "About how many words to show of each result."),
}
_READ_PARAMETERS = {
    "id": _parameter(
        "string", "A document's id, with or without a range: 004218 or 004218#120:480."
    ),
    "query": _parameter("string", "If given, returns the document's passages that match it best."),
}
_IDS = _parameter(
    "array", "The ids of the documents that help, most helpful first.", items={"type": "string"}
)
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")


@dataclass(frozen=True)
class Tool(Generic[_R]):
    """One tool, in no framework's terms. Its first parameter is required, and no other is."""

    kind: Literal["search", "read", "report"]
    name: str
    description: str
    parameters: Mapping[str, Mapping[str, Any]]
    retriever: _R | None = None

    @property
    def schema(self) -> dict[str, Any]:
        """The arguments, as JSON Schema."""
        properties = {name: dict(schema) for name, schema in self.parameters.items()}
        return {"type": "object", "properties": properties, "required": [next(iter(properties))]}


def define_tools(
    retrievers: _R | Mapping[str, _R] | None,
    *,
    description: str | Mapping[str, str] | None = None,
    search_arguments: Iterable[str] = (),
    report_helpful_ids: bool = False,
    tool_names: Mapping[str, str] | None = None,
    tool_descriptions: Mapping[str, str] | None = None,
) -> list[Tool[_R]]:
    """The searches, then `read`, then any report. The arguments are those of `Conversation`."""
    names, descriptions = tool_names or {}, tool_descriptions or {}
    parameters = {"query": _QUERY} | _search_options(search_arguments)
    more = f"For more of a document, call {names.get(READ, READ)}."
    tools: list[Tool[_R]] = [
        Tool("search", name, f"Search {about}. {_FORMAT} {more} {_CITE}", parameters, retriever)
        for name, about, retriever in _searches(retrievers, description)
    ]
    # With no search of ours, nothing else teaches the format.
    teaching = _CITE if tools else f"{_FORMAT} {_CITE}"
    tools.append(Tool("read", READ, f"{_READ} {teaching}", _READ_PARAMETERS))
    if report_helpful_ids:
        tools.append(Tool("report", REPORT, _REPORT, {"ids": _IDS}))

    known = [tool.name for tool in tools]
    if unknown := [name for name in (*names, *descriptions) if name not in known]:
        raise ValueError(f"no tool is named {brief_repr(unknown[0])}; there are {known}")
    tools = [
        replace(
            t, name=names.get(t.name, t.name), description=descriptions.get(t.name, t.description)
        )
        for t in tools
    ]
    for tool in tools:
        if not _NAME.fullmatch(tool.name):
            raise ValueError(
                "a tool's or retriever's name needs letters, digits, '_' or '-', and a tool's at "
                f"most 64 of them; got {brief_repr(tool.name)}"
            )
    check_distinct(tool.name for tool in tools)
    return tools


def check_distinct(tool_names: Iterable[str]) -> None:
    """Frameworks let one tool silently replace another of the same name."""
    earlier = set()
    for name in tool_names:
        if name in earlier:
            raise name_clash(name)
        earlier.add(name)


def name_clash(name: str) -> ValueError:
    return ValueError(
        f"two tools are named {name!r}. Rename yours, or rename ours by its default name, as in "
        f"tool_names={{{name!r}: '{name}_documents'}}"
    )


def _searches(
    retrievers: _R | Mapping[str, _R] | None, about: str | Mapping[str, str] | None
) -> list[tuple[str, str, _R]]:
    """One retriever becomes `search`; several, by name, become `search_<name>`."""
    if retrievers is None:
        return []
    if not isinstance(retrievers, Mapping):
        if isinstance(about, Mapping):
            raise TypeError("with one retriever, description must be a string")
        return [(SEARCH, (about or "the documents").rstrip(". "), retrievers)]
    if isinstance(about, str):
        raise TypeError("with named retrievers, description must map their names to strings")
    about = about or {}
    if unknown := [name for name in about if name not in retrievers]:
        raise ValueError(f"description names {brief_repr(unknown[0])}, which is not a retriever")
    return [
        (f"{SEARCH}_{name}", about.get(name, name).rstrip(". "), retriever)
        for name, retriever in retrievers.items()
    ]


def _search_options(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    names = check_list("search_arguments", names)
    if unknown := [name for name in names if name not in _SEARCH_OPTIONS]:
        raise ValueError(
            f"search_arguments may have 'limit' and 'snippet_size', not {brief_repr(unknown[0])}"
        )
    return {name: _SEARCH_OPTIONS[name] for name in names}


@dataclass(frozen=True)
class SearchCall:
    """A model's checked arguments to a search."""

    query: str
    limit: int | None = None
    snippet_size: int | None = None

    @classmethod
    def of(cls, tool: Tool[Any], arguments: Mapping[str, Any]) -> "SearchCall":
        """Raises `ToolCallError`. Arguments that the tool does not offer are ignored."""
        query = arguments.get("query")
        if not isinstance(query, str) or not query.strip() or len(query) > MAX_QUERY_CHARS:
            raise ToolCallError("Give the query as a few words of text that say what to look for.")

        def size(name: str, most: int) -> int | None:
            if name not in tool.parameters or (value := arguments.get(name)) is None:
                return None
            if not re.fullmatch(r"0*[1-9][0-9]{0,8}(\.0)?", str(value)):
                raise ToolCallError(f"Give {name} as a whole number from 1 to {most}.")
            return min(int(float(value)), most)

        return cls(query, size("limit", MAX_LIMIT), size("snippet_size", MAX_SNIPPET_SIZE))
