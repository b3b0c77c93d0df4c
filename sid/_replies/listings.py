"""Reads a reply in text: one page, or a list of results with their titles and links."""

import itertools
import re
import statistics
import textwrap
from collections.abc import Iterator

from sid._replies import names
from sid._replies.limits import MAX_RESULTS, check_limit
from sid._replies.records import MAX_FIELD_CHARS, Fields
from sid._structures import words_of

Listing = tuple[list[Fields], str]

_URL = r"https?://[^\s<>]{1,2000}"
_MARKER = r"[ \t]{0,8}(?P<marker>(?:#{1,6} )?(?:\*\*)?(?:\[?(?P<number>\d{1,4})[.)\]] |[-*•] )?)"
_BEFORE_A_LINK = r"[ \t]{0,8}(?:[-*] )?(?:[\w*]{1,12}:\** )?<?"
_LABEL = re.compile(
    rf"^{_MARKER}(?:\*\*)?(?P<label>[A-Za-z][A-Za-z _]{{0,24}})(?:\*\*)?:(?:\*\*)?(?!//)[ \t]*"
    r"(?P<value>.*)",
    re.MULTILINE,
)
# A title with its link: on the next line, in Markdown, or after it.
_HEADS = [
    re.compile(rf"^{_MARKER}{form}", re.MULTILINE)
    for form in (
        rf"(?P<title>\S.{{0,300}})\n{_BEFORE_A_LINK}(?P<url>{_URL})>?",
        rf"\**\[(?P<title>[^\n\]]{{1,300}})\]\((?P<url>{_URL})\)\**:?",
        rf"(?P<title>\S.{{0,300}}?) \((?P<url>{_URL})\):?",
        rf"(?P<title>\S.{{0,300}}?)(?: [-–—|] |: )(?P<url>{_URL}?):?(?=\s)",
    )
]
_RUN_ON = re.compile(r", title: ([^\n]{0,300}?), link: (https?://\S{1,2000}?)\]?(?:,\s|\s*$)")
_RUN_ON_START = re.compile(r"\[?snippet: ")
_FETCHED = re.compile(rf"Contents? of ({_URL}):[ \t\r]*\n")
_SEPARATOR = re.compile(r"[-=*_#\s]*(?:(?:Result|Source|Document) #?\d+:?[-=*_\s]*)?", re.I)
_NOTICE = re.compile(
    r"<error>|\bnext[ _]?(?:page|cursor)|\bcursor\b\W{0,2}[:=]|page[ _]?token|start_index"
    r"|\bmore results\b|\b(?:content|output|results?) (?:\w+ )?truncated|\[truncated",
    re.IGNORECASE,
)
_ABOUT_RESULTS = re.compile(r"result|search|found|answer|source", re.IGNORECASE)
_ORIGINS = ("source", "file", "path", "document")
_LONGEST_NOTICE = 300
_LONGEST_PREAMBLE = 2_000
_LINES_OF_A_HEAD = 12


def read_text(text: str) -> Listing:
    """The results, and what the tool says before and after them."""
    body, _, notice = text.rstrip().rpartition("\n")
    if not (body.strip() and len(notice) <= _LONGEST_NOTICE and _NOTICE.search(notice)):
        body, notice = text, ""
    if fetched := _FETCHED.match(body):
        return [{"url": fetched[1], "page_content": body[fetched.end() :]}], notice
    lines = body.removeprefix("\ufeff").replace("\r\n", "\n")
    results, preamble = _run_on(lines) or _labelled(lines) or _headed(lines) or ([], "")
    if not results:
        return [{"page_content": body}], notice
    rest = [_trimmed(preamble), *(_as_line(r) for r in results if not r["page_content"]), notice]
    return [r for r in results if r["page_content"]], "\n".join(filter(None, rest))


def _as_line(result: Fields) -> str:
    return ", ".join(f"{key}: {value}" for key, value in result.items() if value)


def _run_on(text: str) -> Listing | None:
    """`snippet: ..., title: ..., link: ..., snippet: ...`, all on one line."""
    results, position = [], 0
    while (start := _RUN_ON_START.match(text, position)) and (
        end := _RUN_ON.search(text, position)
    ):
        snippet = text[start.end() : end.start()]
        results.append({"title": end[1], "url": end[2], "page_content": snippet})
        check_limit(len(results), MAX_RESULTS, "results")
        position = end.end()
    return (results, text[position:]) if results else None


def _labelled(text: str) -> Listing | None:
    """Entries of lines such as `Title: ...`, `URL: ...` and `Content: ...`."""
    early = list(_LABEL.finditer(text, 0, _LONGEST_PREAMBLE))
    with_role = (i for i, label in enumerate(early) if _role(label))
    origins = (i for i, label in enumerate(early) if label["label"].lower() in _ORIGINS)
    index = next(itertools.chain(with_role, origins), None)
    if index is None:
        return None
    while index and _opens_with(early[index - 1], early[index]):
        index -= 1
    first = early[index]
    labels = _LABEL.finditer(text, first.start())
    starts = [label.start() for label in labels if label["label"] == first["label"]]
    check_limit(len(starts), MAX_RESULTS, "results")

    # A line of a result's own text may start with the same label, but heads no entry.
    roles = [_roles(text[a:b]) for a, b in itertools.pairwise([*starts, len(text)])]
    starts = [start for start, own in zip(starts, roles, strict=True) if own >= roles[0]]
    preamble = text[: first.start()]
    complete = roles[0] >= {"title", "url"} or roles[0] >= {"text"}
    if not complete or (_is_a_page(preamble) if len(starts) > 1 else preamble.strip()):
        return None
    return [_entry(text[a:b]) for a, b in itertools.pairwise([*starts, len(text)])], preamble


def _role(label: re.Match[str]) -> str | None:
    name, value = label["label"].lower(), label["value"].strip()
    if name in ("title", "page", "headline", "name") and value and not value.isdigit():
        return "title"
    is_link = names.is_url(value) and words_of(name)[0] in ("url", "link", "source", "href")
    return "url" if is_link else None


def _opens_with(before: re.Match[str], label: re.Match[str]) -> bool:
    adjacent = before.end() + 1 == label.start()
    return adjacent and names.is_handle(before["label"]) and bool(before["value"])


def _head(entry: str) -> Iterator[re.Match[str]]:
    """The labelled lines at the top of an entry, and a link on its last line."""
    position = 0
    for label in itertools.islice(_LABEL.finditer(entry), _LINES_OF_A_HEAD):
        if entry[position : label.start()].strip():
            break
        position = label.end()
        yield label
    last = _LABEL.match(entry, entry.rstrip("-= \r\n").rfind("\n") + 1)
    if last and last.start() > position and _role(last) == "url":
        yield last


def _is_text(label: re.Match[str]) -> bool:
    return names.is_text(label["label"], "some words") or len(label["value"]) > MAX_FIELD_CHARS


def _roles(entry: str) -> set[str | None]:
    return {_role(label) or ("text" if _is_text(label) else None) for label in _head(entry)} - {
        None
    }


def _entry(entry: str, **fields: str) -> Fields:
    pieces, position, in_text = [], 0, False
    for label in _head(entry):
        role = _role(label)
        key = role or "_".join(words_of(label["label"]))
        if key in fields or (in_text and not role):
            continue
        pieces.append(entry[position : label.start()])
        if not role and _is_text(label):
            position, in_text = label.start("value"), True
        else:
            fields[key], position = label["value"].strip(), label.end()
    return {**fields, "page_content": _trimmed("".join([*pieces, entry[position:]]))}


def _headed(text: str) -> Listing | None:
    """Entries that each open with a title and a link, in one and the same form."""
    for form in _HEADS:
        first = form.search(text, 0, _LONGEST_PREAMBLE)
        if not first or _is_a_page(preamble := text[: first.start()]):
            continue
        heads: list[re.Match[str]] = []
        for head in form.finditer(text, first.start()):
            number = first["number"] and str(int(first["number"]) + len(heads))
            if head["marker"] == first["marker"].replace(first["number"] or "", number or ""):
                heads.append(head)
                check_limit(len(heads), MAX_RESULTS, "results")
        ends = [*(head.start() for head in heads[1:]), len(text)]
        bodies = [_trimmed(text[h.end() : end]) for h, end in zip(heads, ends, strict=False)]
        # A page that opens with a menu has links too, but nearly all its text follows the last.
        sizes = [len(body) for body in bodies]
        if len(heads) > 1 and sizes[-1] <= 20 * statistics.median(sizes[:-1]) >= 400:
            return [
                _entry(body, title=head["title"].strip("* "), url=head["url"])
                for head, body in zip(heads, bodies, strict=True)
            ], preamble
    return None


def _is_a_page(preamble: str) -> bool:
    """Whether what comes before a list is the start of a page, which merely has links in it."""
    opening = preamble.strip()[:100]
    return bool(opening) and not _ABOUT_RESULTS.search(opening.partition("\n")[0])


def _trimmed(text: str) -> str:
    lines = text.split("\n")
    while lines and len(lines[-1]) < 100 and _SEPARATOR.fullmatch(lines[-1]):
        lines.pop()
    return textwrap.dedent("\n".join(lines)).strip()
