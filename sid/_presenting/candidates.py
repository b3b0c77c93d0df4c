"""The distinct documents among a search's hits, with the fields to display."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sid._checks import well_formed
from sid._format.rendering import display_value
from sid._hits import PINS_KEY, Hit
from sid._presenting.identity import identify, is_row_id, without_vectors
from sid.stores import TEXT_FIELD, plain_metadata

MAX_FIELD_CHARS = 200
# A link that is cut leads nowhere.
MAX_URL_CHARS = 2000
_URL = re.compile(r"https?://\S+")
_FILE_PATH = re.compile(r"(?:[A-Za-z]:|~|\.\.?|\\)?[/\\](?:[^/\\\n]+[/\\])+([^/\\\n]+\.\w{1,8})")


class Candidate(NamedTuple):
    """A hit with text, before it has an id."""

    rank: int
    data_id: str
    text: str
    fields: dict[str, int | str]
    metadata: dict[str, Any]
    hit: Hit

    @property
    def document(self) -> dict[str, Any]:
        return {**self.fields, TEXT_FIELD: self.text}

    @property
    def origin(self) -> dict[str, Any]:
        return {"metadata": self.metadata, "extra": plain_metadata(self.hit.extra)}


def candidates_among(
    hits: Sequence[Hit],
    display_fields: Sequence[str] | None,
    identity_fields: Collection[str] | None,
    also_display: Sequence[str] = (),
) -> list[Candidate]:
    """In order, without hits that have no text, or second copies."""
    distinct: dict[str, Candidate] = {}
    # A tool's own ids are what the model calls it with, whereas its scores change with each query.
    asked = {*(display_fields or ()), *filter(is_row_id, also_display)}
    for rank, hit in enumerate(hits):
        if hit.has_text:
            text, metadata = well_formed(hit.text), plain_metadata(without_vectors(hit.metadata))
            data_id = identify(text, metadata, hit.source_id, identity_fields, asked)
            if data_id not in distinct:
                fields = _fields(hit, metadata, display_fields, also_display)
                distinct[data_id] = Candidate(rank, data_id, text, fields, metadata, hit)
    return list(distinct.values())


def _fields(
    hit: Hit, metadata: Mapping[str, Any], asked: Sequence[str] | None, also: Sequence[str]
) -> dict[str, int | str]:
    def values(keys: Iterable[str]) -> dict[str, Any]:
        return {
            key: metadata[key]
            for key in keys
            if key not in hit.hidden_fields and key != PINS_KEY and _is_given(metadata.get(key))
        }

    fields = _with_file_names(values(hit.default_fields)) if asked is None else values(asked)
    return {
        f"meta_{key}" if key == TEXT_FIELD else key: _brief(value)
        for key, value in (values(also) | fields).items()
    }


def _is_given(value: Any) -> bool:
    """Zero and `False` are values."""
    return bool(value) or not isinstance(value, (type(None), str, Collection))


def _with_file_names(fields: dict[str, Any]) -> dict[str, Any]:
    """A path costs many tokens, and tells a model how the server's disk is laid out."""
    result = {}
    for key, value in fields.items():
        path = isinstance(value, str) and len(value) < 1000 and _FILE_PATH.fullmatch(value)
        if not path:
            result[key] = value
        elif path[1] not in fields.values():
            result[key] = path[1]
    return result


def _brief(value: Any) -> int | str:
    if isinstance(value, int) and abs(value) < 2**63:
        return value
    text = display_value(value)
    limit = MAX_URL_CHARS if _URL.fullmatch(text) else MAX_FIELD_CHARS
    return text if len(text) <= limit else text[: limit - 1] + "…"
