"""Reduces HTML to its text, with headings, lists, tables and code as Markdown."""

import re
from collections.abc import Sized
from typing import TYPE_CHECKING, Any

from sid._replies.html_tables import Table, holds_data, number_in, take
from sid._replies.limits import MAX_ATTRIBUTES, MAX_HTML_DEPTH, MAX_VALUES, PassThrough, check_limit
from sid._structures import vocabulary

if TYPE_CHECKING:
    from lxml.etree import _Element

_HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
_BLOCKS = vocabulary(
    "p div section article main header footer nav aside blockquote figure figcaption",
    "form fieldset address details summary dl dt dd table caption tr hr body center",
    *_HEADINGS,
)
_LISTS = {"ul", "ol", "menu"}
_UNSEEN = {"script", "style", "template", "svg", "title", "iframe", "canvas"}
# Without these, a price that is struck out would stand, and 10<sup>6</sup> would be 106.
_INLINE = {"del": "~~", "s": "~~", "strike": "~~", "code": "`"}
_SPACED = {"td", "th", "option", "button", "label"}
_DEEPEST_INDENT = 32
_BYTES_AT_A_TIME = 65_536

_PROLOGUE = r"[\s\ufeff]*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*){0,10}"
_PAGE = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_TAGS = "|".join(sorted(_BLOCKS | _LISTS | {"pre", "span", "a", "meta", "script", "style"}))
_FRAGMENT = re.compile(rf"{_PROLOGUE}<(?:{_TAGS})[\s>]", re.IGNORECASE)
_MARKDOWN = re.compile(r"\n\r?\n(?:#{1,6} |```)")
_HIGHLIGHT = re.compile(r"<(b|em|strong|mark|span)(?: [^<>]*)?>([^<>]*)</\1>")
_END_OF_PAGE = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)


def readable(text: str) -> tuple[str, str]:
    """The text and title of HTML. Anything else is returned as it is, without a title."""
    if "</" not in text and not _PAGE.match(text):
        return text, ""
    if _PAGE.match(text) or (
        _FRAGMENT.match(text) and ("<pre" in text or not _MARKDOWN.search(text))
    ):
        return _reduced(text)
    # Search engines mark the words that matched.
    is_snippet = "\n" not in text and "`" not in text and "<" not in _HIGHLIGHT.sub("", text)
    return _reduced(text) if is_snippet else (text, "")


def _reduced(html: str) -> tuple[str, str]:
    from lxml import etree

    # Browsers show what follows the end of the page, and libxml2 drops it.
    source = _END_OF_PAGE.sub("", html).replace("\0", "").encode()
    # Building a tree takes quadratic time for some pages, so a first pass only counts.
    target: Any = _Counter()
    counter = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=target)
    for start in range(0, len(source), _BYTES_AT_A_TIME):
        counter.feed(source[start : start + _BYTES_AT_A_TIME])
    counter.close()
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(source, parser)
    if root is None or parser.error_log.filter_from_fatals():
        raise PassThrough("its HTML can't be read to the end")
    writer = _Writer(most_repeated=20 * len(html))
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            writer.leave(element)
        elif not writer.enter(element):
            walk.skip_subtree()
    title = " ".join((root.findtext("head/title") or "").split())
    return writer.text() or title or html, title


class _Counter:
    def __init__(self) -> None:
        self._elements = self._depth = 0

    def start(self, tag: str, attributes: Sized) -> None:
        self._elements += 1
        self._depth += 1
        check_limit(self._elements, MAX_VALUES, "tags")
        check_limit(self._depth, MAX_HTML_DEPTH, "levels")
        check_limit(len(attributes), MAX_ATTRIBUTES, "attributes in a tag")

    def end(self, tag: str) -> None:
        self._depth -= 1

    def close(self) -> None:
        """lxml calls this after an error, too."""


class _Writer:
    def __init__(self, most_repeated: int) -> None:
        self._most_repeated, self._repeated = most_repeated, 0
        self._out: list[str] = []
        self._line: list[str] = []
        self._prefix = ""
        self._gap = ""
        # For each open list, its next number or None, and the indent of its items' contents.
        self._lists: list[tuple[int | None, int]] = []
        self._table: Table | None = None

    def text(self) -> str:
        self._break("")
        return "".join(self._out)

    def enter(self, element: "_Element") -> bool:
        """Whether to go on to the element's children."""
        tag = element.tag
        if tag in _UNSEEN:
            return False
        if tag == "pre" and not self._table:
            self._code(element)
            return False
        self._boundary(tag)
        if tag == "table" and holds_data(element):
            self._table = Table(self._repeat)
        elif self._table:
            self._table.enter(element, self._line)
        elif tag in _HEADINGS:
            self._prefix += _HEADINGS[tag]
        elif tag in _LISTS:
            first = number_in(element, "start", 1) if tag == "ol" else None
            self._lists.append((first, self._indent()))
        elif tag == "li":
            self._item(element)
        if tag == "img" and element.get("alt"):
            self._line.append(f" {element.get('alt')} ")
        self._line += ["^" if tag == "sup" else _INLINE.get(str(tag), ""), element.text or ""]
        return True

    def leave(self, element: "_Element") -> None:
        tag = element.tag
        self._line.append(_INLINE.get(str(tag), ""))
        if self._table and tag == "table":
            table, self._table = self._table, None
            self._break("\n\n")
            self._write("\n".join(table.lines()))
        elif self._table:
            self._table.leave(element, self._line)
        elif tag in _LISTS:
            self._break("\n")
            self._lists.pop()
        if tag != "br":
            self._boundary(tag)
        if tag in _HEADINGS or tag == "li":
            self._prefix = ""
        self._line.append(element.tail or "")

    def _repeat(self, cell: str) -> str:
        """A cell is written in each row and column that it spans."""
        self._repeated += len(cell) + 10
        check_limit(self._repeated, self._most_repeated, "characters in cells that span others")
        return cell

    def _boundary(self, tag: object) -> None:
        breaks = tag in _BLOCKS or tag in _LISTS or tag in ("li", "br", "pre")
        in_heading = tag == "br" and self._prefix.endswith("# ")
        if tag in _SPACED or in_heading or (breaks and self._table):
            self._line.append(" ")
        elif breaks:
            self._break("\n" if self._lists or tag in ("li", "br") else "\n\n")

    def _indent(self) -> int:
        return min(sum(2 if n is None else 3 for n, _ in self._lists[:16]), _DEEPEST_INDENT)

    def _item(self, element: "_Element") -> None:
        number, indent = self._lists[-1] if self._lists else (None, 0)
        if number is not None:
            number = number_in(element, "value", number)
            self._lists[-1] = (number + 1, indent)
        self._prefix = " " * indent + ("- " if number is None else f"{number}. ")

    def _code(self, element: "_Element") -> None:
        for line_break in element.iter("br"):
            line_break.text = "\n"
        code = "".join(map(str, element.itertext())).strip("\r\n")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        self._break("\n\n")
        self._write(f"{fence}\n{code}\n{fence}")
        self._gap = "\n\n"

    def _break(self, gap: str) -> None:
        if line := take(self._line):
            self._write((self._prefix or " " * self._indent()) + line)
            self._prefix = ""
        self._gap = max(self._gap, gap)

    def _write(self, block: str) -> None:
        if block:
            self._out += [self._gap if self._out else "", block]
            self._gap = "\n"
