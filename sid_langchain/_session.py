"""What this process knows of one conversation. It is only a cache of the conversation's state."""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import BaseMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.store.base import BaseStore

from sid.adapters import RECENT, Exchange, History, Presenter, Shown, joined
from sid.stores import Family, LayeredFamily, Record, RestoredFamily, Store, pack
from sid_langchain import _entries
from sid_langchain._entries import Entry
from sid_langchain._graph_store import as_store
from sid_langchain._prompt import texts_of

# What the tables that hold them cost, roughly.
_SESSION_BYTES, _ENTRY_BYTES, _SHOWN_BYTES = 4000, 600, 400
_NO_OPTIONS = Presenter()


@dataclass(eq=False)
class Run:
    """One top-level run of a graph, with every graph under it."""

    identity: object = None
    # Where the key is kept, if the outermost graph's state has no room for it.
    key_keeper: weakref.ref[BaseCheckpointSaver[Any]] | None = None
    # How many entries the session had from earlier runs.
    earlier_entries: int = 0
    # Set once the outermost graph has been seen. It is dead when the run has ended.
    lifetime: weakref.ref[object] | None = None
    # `None` if it can't be told, as in a call that has no config.
    is_checkpointed: bool | None = None
    has_read_channel: bool = False
    has_called_model: bool = False
    tasks_with_views: set[str] = field(default_factory=set)
    entries_taken_by_task: dict[str, list[Entry]] = field(default_factory=dict)


class Session:
    """A conversation's entries, in order, and the documents and ids that follow from them."""

    def __init__(self, key: str, thread: str | None) -> None:
        self.key = key
        self.thread = thread
        self.lock = threading.RLock()
        self.entries: dict[str, Entry] = {}
        # The last entry that a state was given. Only a state that has it may resume this session.
        self.tip: str | None = None
        # Whether the outermost graph is an agent with our middleware, which records everything.
        self.has_top_agent = False
        self.run = Run()
        self.held = RestoredFamily()
        self.history = History()
        self._unwritten: dict[str, Entry] = {}
        self._packed: dict[str, dict[str, Any]] = {}
        self._caught_up: set[str] = set()
        self._in_flight: set[Callable[[], list[str]]] = set()
        self._store: weakref.ref[Store | BaseStore] | None = None
        self._nbytes = _SESSION_BYTES

    @property
    def store(self) -> Store | BaseStore | None:
        """A run without a thread has no name to file its documents under."""
        return self._store() if self._store and self.thread else None

    @store.setter
    def store(self, store: Store | BaseStore | None) -> None:
        self._store = None if store is None else weakref.ref(store)

    def exchange(self, presenter: Presenter = _NO_OPTIONS) -> Exchange:
        family: Family = self.held
        if self.thread and (store := self.store) is not None:
            name = _entries.family_name(self.thread, self.key)
            family = as_store(store).family(name)
            family = family if self.held.is_empty() else LayeredFamily(self.held, family)
        family.may_hold_version_1 = _entries.may_hold_version_1(self.key)
        return Exchange(family, self.history, presenter)

    def keep(self) -> None:
        RECENT.keep(self, self._nbytes + self.held.nbytes + self.history.nbytes)

    def absorb(self, entries: Iterable[Entry], *, are_written: bool) -> None:
        """Take in entries from a state. `are_written` is for the outermost graph's own."""
        with self.lock:
            for entry in entries:
                if entry.get("entry") not in self.entries:
                    self.held.adopt(_entries.records_in(_entries.checked(entry)))
                    self._add(entry)
                if are_written:
                    self._unwritten.pop(entry["entry"], None)

    def catch_up(self, messages: Sequence[BaseMessage], *, are_written: bool) -> None:
        """Read the messages that follow the last one read before."""
        new: list[tuple[BaseMessage, Entry | None]] = []
        for message in reversed(messages):
            entry = _entries.entry_of(message)
            if entry and entry["entry"] in self._caught_up:
                break
            new.append((message, entry))
        texts: list[str] = []
        answered = 0
        with self.lock:
            for index, (message, entry) in reversed(list(enumerate(new))):
                texts += (text for _, text in texts_of(message))
                if entry is None or _entries.is_keyless_receipt(entry):
                    continue
                if "shown" in entry:
                    answered = len(texts)
                if entry["entry"] not in self.entries and _entries.is_version_1(entry):
                    was_sent = any(later.type == "ai" for later, _ in reversed(new[:index]))
                    entry = self._upgraded(entry, message.text if was_sent else "")
                self.absorb([entry], are_written=are_written)
                self._caught_up.add(entry["entry"])
            self.history.observe(texts, self.held.id_stream)
            # The replies' entries have already said what these showed.
            self.history.take_unsent(texts[:answered])

    def _upgraded(self, entry: Entry, sent: str) -> Entry:
        self.held.adopt(records := _entries.records_in(entry))
        return _entries.new_entry(
            self.key,
            entry=entry["entry"],
            documents=[pack(record) for record in records if record.id not in self._packed],
            shown=_as_json(Exchange(self.held, self.history, _NO_OPTIONS).displayed([sent])),
        )

    def add_entry(self, records: Iterable[Record] = (), **contents: Any) -> Entry:
        """A new entry, with those of the records that neither a store nor an entry has."""
        with self.lock:
            new = self.held.find([record.id for record in records if record.id not in self._packed])
            # Messages that stay in memory share a plain text with the family, at no cost.
            deflate = self.run.is_checkpointed is not False
            packed = [pack(record, deflate=deflate) for record in new.values()]
            documents = {"documents": packed} if packed else {}
            self._add(entry := _entries.new_entry(self.key, **contents, **documents))
        return entry

    def add_reply(self, prompt: Iterable[str], **contents: Any) -> Entry:
        """The entry for a model's reply to this prompt."""
        exchange = self.exchange()
        shown = exchange.newly_sent(prompt)
        if not self.has_top_agent:
            # No state that we can write to will hear from every agent.
            exchange.family.note_shown(shown)
        return self.add_entry(shown=_as_json(shown), **contents)

    def _add(self, entry: Entry) -> None:
        self.entries[entry["entry"]] = self._unwritten[entry["entry"]] = entry
        self._nbytes += _ENTRY_BYTES + _SHOWN_BYTES * len(entry.get("shown", ()))
        for data in entry.get("documents", ()):
            if self._packed.setdefault(data["id"], data) is data:
                self._nbytes += _ENTRY_BYTES + len(data.get("text", ""))

    def packed(self, ids: Iterable[str]) -> list[dict[str, Any]]:
        return [self._packed[id_] for id_ in ids if id_ in self._packed]

    def unwritten(self) -> list[Entry]:
        """The entries that the outermost graph's state lacks."""
        with self.lock:
            return list(self._unwritten.values())

    def take_unwritten(self, task: str) -> list[Entry]:
        """The same, for a task to write. If it is tried again, its earlier try may not have."""
        with self.lock:
            entries = self.run.entries_taken_by_task.setdefault(task, [])
            entries += self._unwritten.values()
            self._unwritten = {}
            return list(entries)

    @contextlib.contextmanager
    def in_flight(self, prompt: Callable[[], list[str]]) -> Iterator[None]:
        """An answer that is still streaming cites a prompt that no entry has recorded yet."""
        self._in_flight.add(prompt)
        try:
            yield
        finally:
            self._in_flight.discard(prompt)

    def prompts_in_flight(self) -> list[str]:
        return [text for prompt in list(self._in_flight) for text in prompt()]

    def shown(self) -> list[Shown]:
        with self.lock:
            return [entry["shown"] for entry in self.entries.values() if "shown" in entry]


def summed(entry: Entry, parts: Sequence[Entry], *, with_documents: bool) -> Entry:
    """A reply's entry that also says all that the `parts` do."""
    shown = _as_json(joined(*(part["shown"] for part in parts if "shown" in part)))
    documents = [data for part in parts for data in part.get("documents", ()) if with_documents]
    return {**entry, "shown": shown, **({"documents": documents} if documents else {})}


def _as_json(shown: Shown) -> dict[str, list[list[int]]]:
    return {id_: list(map(list, spans)) for id_, spans in shown.items() if spans}
