"""The entries that a conversation keeps in its own state, and where a message carries one.

An entry is plain JSON, and never changes. It has the format's version under `sid`, the
conversation's `key`, and its own random id under `entry`. A tool's adds the `ids` of its result,
and any `documents` that are stored nowhere else. A reply's adds the ranges newly `shown`.
"""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from langchain_core.messages import BaseMessage, ToolMessage

from sid import StoreError
from sid.adapters import viewed_ids
from sid.stores import (
    TEXT_FIELD,
    Record,
    check_version,
    decode_record,
    digest,
    inflate,
    keyed_name,
    reading,
    unpack,
)

Entry = dict[str, Any]
_M = TypeVar("_M", bound=BaseMessage)

VERSION = 2
_LABEL = "sid"
# How a key starts if format version 1 wrote the history, and if that also filed its documents in a
# store, under the thread's id alone. An empty key, for a conversation with no state, means both.
_VERSION_1, _FILED_BY_VERSION_1 = "1-", "1-filed-"


def new_key() -> str:
    return os.urandom(12).hex()


def key_after_version_1(*, is_filed: bool) -> str:
    return (_FILED_BY_VERSION_1 if is_filed else _VERSION_1) + new_key()


def may_hold_version_1(key: str) -> bool:
    return not key or key.startswith(_VERSION_1)


def family_name(thread: str, key: str) -> str:
    return thread if not key or key.startswith(_FILED_BY_VERSION_1) else keyed_name(thread, key)


def new_entry(key: str, **contents: Any) -> Entry:
    return {_LABEL: VERSION, "key": key, "entry": os.urandom(8).hex(), **contents}


def receipt(texts: Iterable[str]) -> list[str]:
    """Names the texts with views that a hand-built graph's model was given, under `received`."""
    return [digest(text) for text in texts if viewed_ids(text)]


def is_keyless_receipt(entry: Entry) -> bool:
    return "received" in entry and not entry["key"]


def without_documents(entry: Entry) -> Entry:
    return {name: value for name, value in entry.items() if name != "documents"}


def carrying(message: _M, entry: Entry) -> _M:
    """For any message but our own tools', which have their entry as their artifact."""
    metadata = {**message.response_metadata, _LABEL: entry}
    return message.model_copy(update={"response_metadata": metadata})


def entry_of(message: BaseMessage) -> Entry | None:
    """An artifact of version 1 is given the id that it lacks, and an empty key."""
    entry = message.response_metadata.get(_LABEL)
    if message.type == "tool" and isinstance(message, ToolMessage):
        artifact = message.artifact
        if isinstance(artifact, dict) and _LABEL in artifact and "ids" in artifact:
            if artifact[_LABEL] == 1:
                return {**artifact, "key": "", "entry": digest((message.id, *artifact["ids"]))}
            entry = artifact
    return None if entry is None else checked(entry)


def checked(entry: object) -> Entry:
    if not isinstance(entry, Mapping):
        raise StoreError("an entry in this thread's state is damaged: it is not a mapping")
    if entry.get(_LABEL) != VERSION:
        check_version(entry.get(_LABEL), VERSION, "an entry in this thread's state")
    if not isinstance(entry.get("key"), str) or not isinstance(entry.get("entry"), str):
        raise StoreError("an entry in this thread's state is damaged: it lacks its key or id")
    return dict(entry) if type(entry) is not dict else entry


def is_version_1(entry: Entry | None) -> bool:
    return entry is not None and entry[_LABEL] == 1


def records_in(entry: Entry) -> list[Record]:
    with reading(what := f"entry {entry['entry']} of this thread's state"):
        documents = entry.get("documents", ())
        if not (documents and is_version_1(entry)):
            return [unpack(data, what) for data in documents]
        records = [decode_record(data, what) for data in documents]
        for record, text in zip(records, json.loads(inflate(entry["texts"])), strict=True):
            record.document[TEXT_FIELD] = text
        return records
