"""Where a source is from, under the keys that loaders and tools use."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from sid._checks import well_formed
from sid._format.rendering import display_value

_WEB_ADDRESS = re.compile(r"https?://[^\s/\\?#][^\x00-\x1f]*", re.IGNORECASE)
_NOTHING = ("", "None", "nan", "<NA>")
# Controls, and the characters that reverse the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub(" ", well_formed(text)).split())


def title(metadata: Mapping[str, Any]) -> str | None:
    for value in _values(metadata, "title", "document_title"):
        return one_line(value)
    # A file's folders are the server's business.
    for path in _values(metadata, "file_name", "filename", "source", "file_path"):
        if not _WEB_ADDRESS.match(path):
            return one_line(re.split(r"[/\\]", path.rstrip("/\\"))[-1])
    return None


def url(metadata: Mapping[str, Any]) -> str | None:
    for value in _values(metadata, "url", "link", "source_url", "sourceurl", "uri", "source"):
        if _WEB_ADDRESS.fullmatch(value):
            # What is left unquoted can end neither a Markdown link nor an attribute.
            return quote(well_formed(value), safe="%/:?#@!$&*+,;=")
    return None


def page(metadata: Mapping[str, Any]) -> str | None:
    return next(map(one_line, _values(metadata, "page_label", "page_number", "page")), None)


def _values(metadata: Mapping[str, Any], *keys: str) -> Iterator[str]:
    by_key = {str(key).lower(): value for key, value in metadata.items()}
    for key in keys:
        if (text := display_value(by_key.get(key)).strip()) not in _NOTHING:
            yield text
