"""The conversation that a program with no framework holds."""

import copy
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sid._checks import brief_repr, check_count, check_list
from sid._citations import Citation
from sid._conversation.exchange import Exchange
from sid._conversation.history import History
from sid._conversation.result import Result
from sid._conversation.tools import SearchCall, define_tools
from sid._conversation.wrapping import present_reply
from sid._errors import ToolCallError
from sid._hits import Hit, as_hits
from sid._presenting.presenter import Presenter
from sid._report import Report, Transcript, report
from sid._selection import Selector
from sid.stores import MemoryFamily, Store

Search = Callable[[str], Iterable[Hit | str]]


class Conversation:
    """One conversation's documents and ids, and the tools that a model uses on them.

    Its results are whole views. Keep them in the history, and pass each prompt through
    `mask_repeats`. A text counts as shown to the model once a method has returned it.

    Args:
        retriever: A function from a query to hits, or several by name. They become the tools
            `search` or `search_<name>`.
        description: What is searched, as in "the billing FAQ"; by name, for several.
        selector: Which parts of the hits to show. The default is `sid.Passages()`.
        display_fields: The metadata keys that the model may see. The default is `["title"]`.
        identity_fields: The metadata keys that, with its text, say which document a hit is.
        language: The language of the documents. By default it is detected for each.
        max_tokens: A cap on each whole result, markup included.
        count_tokens: Counts a text's tokens. Without it, the cap uses a high estimate.
        search_arguments: Which of `"limit"` and `"snippet_size"` the model may give a search.
        report_helpful_ids: Adds a tool that names the documents that help.
        tool_names: Other names for the tools, by their default names.
        tool_descriptions: Other descriptions for the tools, by their default names.
        store: Keeps the documents outside this process.
        name: The conversation's name in `store`. Whoever knows it can read the documents.
    """

    def __init__(
        self,
        retriever: Search | Mapping[str, Search] | None = None,
        *,
        description: str | Mapping[str, str] | None = None,
        selector: Selector | None = None,
        display_fields: Iterable[str] | None = None,
        identity_fields: Iterable[str] | None = None,
        language: str | None = None,
        max_tokens: int | None = None,
        count_tokens: Callable[[str], int] | None = None,
        search_arguments: Iterable[str] = (),
        report_helpful_ids: bool = False,
        tool_names: Mapping[str, str] | None = None,
        tool_descriptions: Mapping[str, str] | None = None,
        store: Store | None = None,
        name: str | None = None,
    ) -> None:
        if (store is None) != (name is None):
            raise TypeError("store and name go together: give both or neither")
        presenter = Presenter(
            selector=selector,
            display_fields=display_fields,
            identity_fields=identity_fields,
            language=language,
            max_tokens=max_tokens,
            count_tokens=count_tokens,
            can_read=True,
        )
        tools = define_tools(
            retriever,
            description=description,
            search_arguments=search_arguments,
            report_helpful_ids=report_helpful_ids,
            tool_names=tool_names,
            tool_descriptions=tool_descriptions,
        )
        for tool in tools:
            if tool.kind == "search" and not callable(tool.retriever):
                raise TypeError(f"a retriever must be a function, got {brief_repr(tool.retriever)}")
        family = MemoryFamily() if store is None or name is None else store.family(name)
        self._exchange = Exchange(family, History(), presenter)
        self._tools: dict[str, Any] = {tool.name: tool for tool in tools}
        # What this fork has returned, and whether each was a read.
        self._results: list[tuple[str, bool]] = []

    def show(self, query: str, hits: Iterable[Hit | str]) -> str:
        """The views of a search's hits, which come best first."""
        return self._hand_over(self._exchange.search(SearchCall(query), as_hits(hits)))

    def show_reply(self, query: str, reply: object) -> str:
        """The views of any tool's reply: text, HTML, JSON or data. A small one stays as it is."""
        if result := present_reply(self._exchange, query, reply):
            return self._hand_over(result)
        return (
            reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False, default=str)
        )

    def read(self, reference: str, query: str | None = None) -> str:
        """A document from its start, a range such as `004218#480:2000`, or its best passages.

        Raises:
            ToolCallError: There is no such id or range.
        """
        return self._hand_over(self._exchange.read(reference, query), is_read=True)

    def tools(self) -> list[dict[str, Any]]:
        """Each tool's `name`, its `description`, and its `parameters` as JSON Schema."""
        return [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in self._tools.values()
        ]

    def call(self, name: str, arguments: Mapping[str, Any] | str) -> str:
        """Run a model's call of one of `tools()`. Its mistakes come back as advice, not errors.

        Args:
            name: The tool's name.
            arguments: A mapping, or its JSON text.
        """
        try:
            if (tool := self._tools.get(name)) is None:
                known = ", ".join(self._tools)
                raise ToolCallError(f"There is no tool {brief_repr(name)}. Use one of: {known}.")
            arguments = _parsed(arguments)
            if tool.kind != "search":
                return self._hand_over(self._exchange.answer(tool, arguments), is_read=True)
            call = SearchCall.of(tool, arguments)
            return self._hand_over(self._exchange.search(call, as_hits(tool.retriever(call.query))))
        except ToolCallError as error:
            return str(error)

    def _hand_over(self, result: Result, *, is_read: bool = False) -> str:
        self._exchange.family.note_shown(result.shown)
        self._results.append((result.text, is_read))
        return result.text

    def citations(
        self, answer: object, history: Sequence[str] | None = None
    ) -> list[Citation[Hit]]:
        """The references in an answer, each checked against what any fork has shown.

        Args:
            answer: A text, or a structured answer.
            history: The texts of the prompt, which decide `Citation.in_context`. By default they
                are all that this fork has returned.
        """
        texts = [text for text, _ in self._results] if history is None else history
        return self._exchange.citations(
            answer, lambda hit: hit, context=check_list("history", texts)
        )

    def fork(self, n_forks: int, inherit_seen: bool = True) -> list["Conversation"]:
        """Conversations for sub-agents, which share this one's documents and ids.

        Args:
            n_forks: How many to make.
            inherit_seen: Whether each starts with this one's results in its context.
        """
        forks = [copy.copy(self) for _ in range(check_count("n_forks", n_forks))]
        for fork in forks:
            fork._results = list(self._results) if inherit_seen else []
        return forks

    def report(
        self,
        *,
        others: Mapping[str, "Conversation"] | None = None,
        count_tokens: Callable[[str], int] | None = None,
    ) -> Report:
        """What this fork has shown, beside any `others`, by name."""
        agents = {
            name: own._transcript() for name, own in {"agent": self, **(others or {})}.items()
        }
        return report(agents, count_tokens=count_tokens or self._exchange.presenter.count_tokens)

    def _transcript(self) -> Transcript:
        reads = {index for index, (_, is_read) in enumerate(self._results) if is_read}
        return Transcript([text for text, _ in self._results], reads, self._exchange.cache(()))


def _parsed(arguments: Mapping[str, Any] | str) -> Mapping[str, Any]:
    try:
        parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, Mapping):
        raise ToolCallError("Give the arguments as a JSON object.")
    return parsed
