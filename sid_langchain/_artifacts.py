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

from sid._agents.hits import TEXT_FIELD
from sid._agents.recall import LiveFamily
from sid._codec import check_version, decode_record, encode_record
from sid._family import Record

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


def restore(family: LiveFamily, messages: Iterable[BaseMessage]) -> None:
    """Give the family the documents of these messages that it lacks."""
    for artifact in filter(None, map(artifact_of, messages)):
        stored = {data["id"]: data["data_id"] for data in artifact.get("documents", ())}
        known = {record.id: record.data_id for record in family.find(stored).values()}
        if known != stored:
            family.adopt(_records(artifact))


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
