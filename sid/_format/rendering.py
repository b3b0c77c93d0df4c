"""The `<doc>` format, byte for byte. Models were trained on it."""

import functools
import html
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sid._spans import Span, split_by_seen

CUT_START, CUT_END = "... ", " ..."

_RESERVED_NAMES = ("id", "doc_length")
_NOT_IN_A_NAME = re.compile(r"[^\w.-]")
_FORGED_ATTRIBUTE = re.compile(r'"\s*[\w.:-]+\s*=')


def defuse_markers(text: str) -> str:
    return text.replace("[seen:", "&#91;seen:")


def defuse(text: str) -> str:
    """For a tool's words that stand between views, where a link or a cursor must stay exact."""
    return defuse_markers(text.replace("<doc", "&lt;doc").replace("</doc", "&lt;/doc"))


def escape(text: str) -> str:
    # Looking for a character is several times faster than replacing none.
    if "&" in text or "<" in text or ">" in text:
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return defuse_markers(text) if "[" in text else text


def unescape(text: str) -> str:
    if "&" not in text:
        return text
    text = text.replace("&#91;", "[").replace("&lt;", "<").replace("&gt;", ">")
    return text.replace("&amp;", "&")


def plain(value: Any) -> Any:
    """A NumPy value as the Python one, without importing NumPy."""
    return value.tolist() if type(value).__module__ == "numpy" else value


def display_value(value: Any) -> str:
    value = plain(value)
    if isinstance(value, (set, frozenset)):
        return ", ".join(sorted(str(_plain_inside(item)) for item in value))
    if isinstance(value, (list, tuple)):
        return ", ".join(str(_plain_inside(item)) for item in value)
    return str(_plain_inside(value))


def _plain_inside(value: Any) -> Any:
    if type(value) is dict:
        return {plain(key): _plain_inside(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_plain_inside, value))
    return plain(value)


def unreserved(name: str) -> str:
    return f"meta_{name}" if name in _RESERVED_NAMES else name


@functools.lru_cache(maxsize=256)
def _attribute_name(field: str) -> str:
    return unreserved(_NOT_IN_A_NAME.sub("_", field) or "_")


def attribute(field: object, value: Any) -> str:
    """One attribute with the space before it, or nothing for a falsy value."""
    if type(value) is not str:
        value = plain(value)
        if value and isinstance(value, int):
            return f" {_attribute_name(str(field))}={value}"
    if not value:
        return ""
    text = escape(value if type(value) is str else display_value(value))
    if '"' in text and _FORGED_ATTRIBUTE.search(text):
        text = text.replace('"', "&quot;")
    return f' {_attribute_name(str(field))}="{text}"'


def attributes(fields: Mapping[str, Any]) -> str:
    """Unlike `attribute`, this shows a zero and `False`."""
    return "".join(
        f" {_attribute_name(str(field))}={value}"
        if isinstance(value, int)
        else attribute(field, value)
        for field, value in fields.items()
    )


def marker(start: int, end: int) -> str:
    return f'[seen: "#{start}:{end}"]'


def snippet(
    model_facing_id: str,
    length: int,
    text: str,
    offset: int,
    displayed: Sequence[Span],
    seen: Sequence[Span],
    quote: Callable[[str], str] = escape,
) -> tuple[str, str]:
    """A view's reference and body. `text` is the document, or its part from `offset` on."""
    if not displayed:
        return model_facing_id, "".join(marker(*span) for span in seen)
    if len(displayed) == 1 and not seen:
        ((start, end),) = displayed
        body = quote(text[start - offset : end - offset])
    else:
        parts = [(low, high, quote(text[low - offset : high - offset])) for low, high in displayed]
        parts = sorted(parts + [(low, high, marker(low, high)) for low, high in seen])
        start, end, body = parts[0][0], parts[-1][1], "".join([part[2] for part in parts])
    if start == 0 and end == length:
        return model_facing_id, body
    before, after = CUT_START if start else "", CUT_END if end < length else ""
    return ranged_id(model_facing_id, start, end), f"{before}{body}{after}"


def element(reference: str, length: int, attributes: str, body: str) -> str:
    return f'<doc id="{reference}" doc_length={length}{attributes}>\n{body}\n</doc>'


def empty_element(model_facing_id: str, attributes: str) -> str:
    return f'<doc id="{model_facing_id}"{attributes}></doc>'


def view(
    model_facing_id: str,
    text: str,
    fields: Mapping[str, Any],
    spans: Sequence[Span],
    seen: Sequence[Span] = (),
    min_seen_overlap: int = 0,
) -> str:
    """One element for each span, with markers for what is `seen`. The first has the fields."""
    first = attributes(fields)
    elements: list[str] = []
    for span in spans:
        displayed, repeats = split_by_seen(span, seen, min_seen_overlap) if seen else ([span], [])
        reference, body = snippet(model_facing_id, len(text), text, 0, displayed, repeats)
        elements.append(element(reference, len(text), "" if elements else first, body))
    return "\n".join(elements) or empty_element(model_facing_id, first)


def ranged_id(model_facing_id: str, start: int, end: int) -> str:
    return f"{model_facing_id}#{start}:{end}"


def highlighted(views: str) -> str:
    """HTML for a notebook."""
    # Text that only looks like a marker has been escaped, so these are all real.
    before, *marked = html.escape(views).split("[seen:")
    after = "".join(f"<mark>[seen:{part.replace(']', ']</mark>', 1)}" for part in marked)
    return f'<pre style="white-space: pre-wrap">{before}{after}</pre>'
