"""Turns the reply of someone else's tool into views."""

import dataclasses
import itertools
import re
from collections.abc import Iterable, Sequence

from sid._checks import MAX_QUERY_CHARS, well_formed
from sid._conversation.exchange import Exchange
from sid._conversation.result import Result
from sid._conversation.tools import SearchCall
from sid._format.rendering import defuse
from sid._hits import Hit
from sid._presenting.candidates import MAX_FIELD_CHARS
from sid._replies import parse_reply, query_of
from sid._replies.limits import MIN_CHARS

_TITLE_AND_LINK = ("title", "url")
_LABEL = "tool_label"
_CAPTIONS = ("content:", "text:")
_BLANK_LINE = re.compile(r"\r?\n[ \t]*\r?\n")


def present_reply(exchange: Exchange, query: str, reply: object) -> Result | None:
    """The views of text, HTML, JSON or data; or `None` if the reply should stay as it is."""
    if (parsed := parse_reply(reply)) is None:
        return None
    hits = [Hit(text, metadata) for text, metadata in parsed.results]
    return present_hits(exchange, query, hits, parsed.rest, parsed.fields)


def present_hits(
    exchange: Exchange, query: str, hits: Sequence[Hit], rest: str = "", fields: Sequence[str] = ()
) -> Result | None:
    """The views of a tool's hits, with their titles, links and `fields`, after the `rest`."""
    if not any(hit.has_text for hit in hits):
        return None
    # A hit without text may say in its metadata what went wrong.
    notes = [
        str(dict(hit.metadata)) for hit in hits if fields and hit.metadata and not hit.has_text
    ]
    preamble = defuse(well_formed("\n".join(filter(None, [rest, *notes]))))
    also_display = list(dict.fromkeys([*_TITLE_AND_LINK, *fields]))
    call = SearchCall(query[:MAX_QUERY_CHARS])
    return exchange.search(call, hits, also_display=also_display, preamble=preamble)


def present_quoted(exchange: Exchange, query: str, hits: Sequence[Hit], text: str) -> Result | None:
    """For a reply that was put together from these hits. `None` if it can't be taken apart.

    A hit that the tool left out, or changed, stays left out or changed.
    """
    gaps, quoted, done = [], [], 0
    for hit in hits:
        if hit.has_text and (start := text.find(hit.text, done)) >= 0:
            gaps.append(text[done:start])
            quoted.append(hit)
            done = start + len(hit.text)
    gaps.append(text[done:])
    # What touches a hit is its label, and what a blank line keeps apart is about the whole reply.
    parts = [_BLANK_LINE.split(gap) for gap in gaps]
    rest = [part for own in parts[1:-1] for part in own[1:-1]]
    if not is_worth_views(quoted) or any(len(own) == 1 and _has_words(*own) for own in parts[1:-1]):
        return None
    labels = [f"{before[-1]}\n{after[0]}" for before, after in itertools.pairwise(parts)]
    rest = list(filter(_has_words, [*parts[0][:-1], *rest, *parts[-1][1:]]))
    if max(map(len, labels)) > MAX_FIELD_CHARS or sum(map(len, rest)) > len(text) // 2:
        return None
    labelled, fields = zip(*map(_labelled, quoted, labels), strict=True)
    return present_hits(exchange, query, labelled, "\n".join(rest), [*itertools.chain(*fields)])


def _labelled(hit: Hit, label: str) -> tuple[Hit, list[str]]:
    """The hit, and the fields that say what its label did. `Source: a.md` needs no new one."""
    keys = {str(v): [key] for key, v in hit.metadata.items() if isinstance(v, (str, int, float))}
    keys[str(dict(hit.metadata))] = list(hit.metadata)
    lines = [line.strip() for line in label.splitlines() if _has_words(line)]
    lines = [line for line in lines if line.lower() not in _CAPTIONS]
    fields = [keys.get(line) or keys.get(line.partition(": ")[2]) for line in lines]
    if all(fields):
        return hit, [*itertools.chain(*filter(None, fields))]
    return dataclasses.replace(hit, metadata={**hit.metadata, _LABEL: " ".join(lines)}), [_LABEL]


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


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
