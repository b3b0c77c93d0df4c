"""Turns the reply of someone else's tool into views."""

from collections.abc import Iterable, Sequence

from sid._checks import MAX_QUERY_CHARS, well_formed
from sid._conversation.exchange import Exchange
from sid._conversation.result import Result
from sid._conversation.tools import SearchCall
from sid._format.rendering import defuse
from sid._hits import Hit
from sid._presenting.candidates import MAX_URL_CHARS
from sid._replies import parse_reply, query_of
from sid._replies.limits import MIN_CHARS

_TITLE_AND_LINK = ("title", "url")
_LONGEST_LABEL = 40


def present_reply(exchange: Exchange, query: str, reply: object) -> Result | None:
    """The views of text, HTML, JSON or data; or `None` if the reply should stay as it is."""
    if (parsed := parse_reply(reply)) is None:
        return None
    hits = [Hit(text, metadata) for text, metadata in parsed.results]
    return present_hits(exchange, query, hits, parsed.rest, parsed.fields)


def present_hits(
    exchange: Exchange, query: str, hits: Sequence[Hit], rest: str = "", fields: Sequence[str] = ()
) -> Result:
    """The views of a tool's hits, with their titles, links and `fields`, after the `rest`."""
    also_display = list(dict.fromkeys([*_TITLE_AND_LINK, *fields]))
    call = SearchCall(query[:MAX_QUERY_CHARS])
    return exchange.search(
        call, hits, also_display=also_display, preamble=defuse(well_formed(rest))
    )


def present_quoted(exchange: Exchange, query: str, hits: Sequence[Hit], text: str) -> Result | None:
    """For a reply that was put together from these hits. `None` if it quotes none of them whole.

    A hit that the tool left out, or changed, stays left out or changed.
    """
    pieces, quoted, done = [], [], 0
    for hit in hits:
        if hit.has_text and (start := text.find(hit.text, done)) >= 0:
            pieces.append(text[done:start])
            quoted.append(hit)
            done = start + len(hit.text)
    lines = [line for piece in (*pieces, text[done:]) for line in piece.splitlines()]
    rest, fields = _labels_apart([line.strip() for line in lines if line.strip()], quoted)
    if not is_worth_views(quoted) or len(rest) > len(text) // 2:
        return None
    return present_hits(exchange, query, quoted, rest, fields)


def _labels_apart(lines: list[str], hits: Sequence[Hit]) -> tuple[str, list[str]]:
    """A line such as `Source: a.md` means nothing away from its hit, so it becomes a field."""
    keys = {
        str(value): key
        for hit in hits
        for key, value in hit.metadata.items()
        if isinstance(value, (str, int, float)) and len(str(value)) <= MAX_URL_CHARS
    }
    rest, fields = [], []
    for line in lines:
        label, _, value = line.partition(": ")
        key = keys.get(line) or (keys.get(value) if len(label) <= _LONGEST_LABEL else None)
        if key:
            fields.append(key)
        elif any(map(str.isalnum, line)):
            rest.append(line)
    return "\n".join(rest), fields


def as_reply(texts: Sequence[str]) -> object:
    """A message's blocks of text, in the form that `present_reply` takes."""
    return texts[0] if len(texts) == 1 else [{"type": "text", "text": text} for text in texts]


def is_worth_views(hits: Iterable[Hit]) -> bool:
    return sum(len(hit.text) for hit in hits) >= MIN_CHARS


def query_for(arguments: object, earlier: Iterable[object]) -> str:
    """A call's own query, or else the latest thing that was searched or asked.

    `earlier` holds other calls' arguments and the user's messages, latest first.
    """
    if query := query_of(arguments):
        return query
    queries = (each if isinstance(each, str) else query_of(each) for each in earlier)
    return next((query for query in queries if query and not query.isspace()), "")
