"""What a tool result carries besides its text, so that a checkpoint holds its documents.

Each artifact is complete in itself, as any other message may be removed. Its texts are
deflated, which keeps a checkpoint smaller than the plain hits would make it.
"""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from langchain_core.messages import BaseMessage, ToolMessage

from sid._agents.conversation import Conversation
from sid._agents.hits import TEXT_FIELD
from sid._agents.recall import LiveFamily
from sid._agents.tools import MAX_READ_CHARS
from sid.stores._codec import check_version, decode_record, encode_record
from sid.stores._family import Record

ARTIFACT_VERSION = 1
_VERSION_KEY = "sid"
RUN_KEY = "sid_run"


def make_artifact(
    records: list[Record], run: str | None, *, with_documents: bool
) -> dict[str, Any]:
    artifact: dict[str, Any] = {_VERSION_KEY: ARTIFACT_VERSION, "ids": [r.id for r in records]}
    if run:
        artifact[RUN_KEY] = run
    if with_documents and records:
        documents = [encode_record(record, exact=False) for record in records]
        texts = json.dumps([d["document"].pop(TEXT_FIELD) for d in documents], ensure_ascii=False)
        artifact["documents"] = documents
        artifact["texts"] = base64.b64encode(zlib.compress(texts.encode())).decode()
    return artifact


def artifact_of(message: BaseMessage) -> dict[str, Any] | None:
    artifact = message.artifact if isinstance(message, ToolMessage) else None
    if not (isinstance(artifact, dict) and _VERSION_KEY in artifact and "ids" in artifact):
        return None
    check_version(artifact[_VERSION_KEY], ARTIFACT_VERSION, "a tool result in this thread")
    return artifact


def is_long_and_held(record: Record, messages: Iterable[BaseMessage]) -> bool:
    """If each page of a long document carried all of it, reading would take quadratic space."""
    return len(record.document[TEXT_FIELD]) > 2 * MAX_READ_CHARS and any(
        data["id"] == record.id
        for artifact in filter(None, map(artifact_of, messages))
        for data in artifact.get("documents", ())
    )


def restore(family: LiveFamily, messages: list[BaseMessage]) -> None:
    """Give the family the documents of these messages that it lacks, and what they display."""
    is_news = False
    for artifact in filter(None, map(artifact_of, messages)):
        stored = {data["id"]: data["data_id"] for data in artifact.get("documents", ())}
        known = {record.id: record.data_id for record in family.find(stored).values()}
        if known != stored:
            family.adopt(_records(artifact))
            is_news = True
    if is_news:
        results = [message.text for message in messages if artifact_of(message)]
        family.note_shown(Conversation(family, results).displayed_by_id())


def _records(artifact: dict[str, Any]) -> Iterator[Record]:
    texts = json.loads(zlib.decompress(base64.b64decode(artifact["texts"])))
    for data, text in zip(artifact["documents"], texts, strict=True):
        record = decode_record(data)
        record.document[TEXT_FIELD] = text
        yield record


def last_run(messages: list[BaseMessage]) -> str | None:
    """The token of the family that the latest run without a thread used."""
    for message in reversed(messages):
        if run := (artifact_of(message) or message.response_metadata).get(RUN_KEY):
            return str(run)
    return None


def without_run(message: BaseMessage) -> BaseMessage:
    """The token is new for each run, and would defeat a cache of the model's replies."""
    field = "artifact" if artifact_of(message) else "response_metadata"
    if RUN_KEY not in (values := getattr(message, field)):
        return message
    rest = {key: value for key, value in values.items() if key != RUN_KEY}
    return message.model_copy(update={field: rest})
