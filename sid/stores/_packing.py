"""A record as plain JSON with its text deflated, for a conversation's own state."""

import base64
import zlib
from collections.abc import Mapping
from typing import Any

from sid.stores._codec import decode_record, encode_record, reading
from sid.stores._family import TEXT_FIELD, Record

# Higher levels take twice as long, to save a tenth.
_LEVEL = 1


def pack(record: Record, *, deflate: bool = True) -> dict[str, Any]:
    data = encode_record(record)
    if deflate and isinstance(text := data["document"].get(TEXT_FIELD), str):
        del data["document"][TEXT_FIELD]
        deflated = zlib.compress(text.encode(errors="surrogatepass"), _LEVEL)
        data["text"] = base64.b64encode(deflated).decode()
    return data


def unpack(data: Mapping[str, Any], what: str) -> Record:
    """`what` names the place that it was stored in, for an error."""
    with reading(what):
        record = decode_record({part: data[part] for part in data if part != "text"}, what)
        if "text" in data:
            record.document[TEXT_FIELD] = inflate(data["text"])
    return record


def inflate(text: str) -> str:
    return zlib.decompress(base64.b64decode(text)).decode(errors="surrogatepass")
