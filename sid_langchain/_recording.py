"""Gets each new entry into the conversation's own state: the channel, or else a message."""

from sid.adapters import Result
from sid.stores import TEXT_FIELD, digest
from sid_langchain import _compat, _entries, _margins
from sid_langchain._calls import Call
from sid_langchain._entries import Entry
from sid_langchain._session import Session, summed
from sid_langchain._state import CHANNEL

_LONG_CHARS = 20_000


def record_result(call: Call, session: Session, result: Result) -> Entry:
    """The entry for the message of a tool's result."""
    entry = session.add_entry(result.records, ids=result.ids)
    session.run.tasks_with_views.add(call.task)
    if session.has_top_agent and (session.run.is_checkpointed or not call.is_top_agent):
        return _entries.without_documents(entry)
    session.absorb([entry], are_written=True)
    session.tip = entry["entry"]
    # Any other message may be removed, so this one repeats the documents that are short.
    long = {
        record.id for record in result.records if len(record.document[TEXT_FIELD]) > _LONG_CHARS
    }
    elsewhere = long & _ids_of_carried_documents(call) if long else long
    documents = session.packed(id_ for id_ in result.ids if id_ not in elsewhere)
    return {**entry, "documents": documents} if documents else entry


def _ids_of_carried_documents(call: Call) -> set[str]:
    entries = filter(None, map(_entries.entry_of, call.messages))
    return {data["id"] for entry in entries for data in entry.get("documents", ())}


def record_views(call: Call, session: Session, result: Result) -> None:
    """For a post-processor's result, which has no message of its own."""
    session.add_entry(result.records)
    session.run.tasks_with_views.add(call.task)


def record_reply(call: Call, session: Session, prompt: list[str]) -> tuple[Entry, list[Entry]]:
    """The entry for a model's message, and the entries to write to the channel."""
    entry, run = session.add_reply(prompt), session.run
    if session.has_top_agent and not call.is_top_agent:
        return entry, []
    entries = session.take_unwritten(call.task)
    session.tip, run.has_called_model = entry["entry"], True
    for_channel = entries if call.is_top_agent and run.is_checkpointed is not False else []
    return summed(entry, entries, with_documents=not run.is_checkpointed), for_channel


def finish_tool(call: Call, session: Session) -> None:
    """One write for the whole task: a second would change the shape of streamed updates."""
    session.run.tasks_with_views.discard(call.task)
    is_written_here = call.is_top_agent and session.run.is_checkpointed
    if is_written_here and (entries := session.take_unwritten(call.task)):
        session.tip = entries[-1]["entry"]
        _compat.write_channel(call.config, CHANNEL, entries)


def set_aside(call: Call, session: Session) -> None:
    """A task that fails or is interrupted writes nothing, but its sub-agents are not run again."""
    session.run.tasks_with_views.discard(call.task)
    if call.is_top_agent and call.thread and call.checkpointer and (entries := session.unwritten()):
        _margins.write(call.checkpointer, call.thread, digest(call.task), entries)


def take_up(call: Call, session: Session) -> None:
    """What was set aside. A run that calls a tool before any model is resuming that task."""
    is_resuming = call.is_top_agent and not session.run.has_called_model
    if is_resuming and call.thread and call.checkpointer:
        entries = _margins.read(call.checkpointer, call.thread, digest(call.task))
        session.absorb(entries or (), are_written=False)
