"""What an application can ask the middleware about a conversation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import RunnableConfig
from langgraph.store.base import BaseStore

import sid
from sid import Citation, DocumentCache, Report
from sid.adapters import Presenter, Transcript, in_thread
from sid_langchain._citations import answer_of
from sid_langchain._documents import to_document
from sid_langchain._entries import entry_of, receipt
from sid_langchain._prompt import Prompt, texts_of
from sid_langchain._sessions import Sessions
from sid_langchain._state import messages_of


class Questions:
    """The part of `SidMiddleware` that is called from outside the agent's loop.

    In each method, `state` is the graph's output, a snapshot, or the compiled graph itself for the
    thread as it stands, and `config` has the `thread_id`. `store` is the graph's store, for a
    process that has not run this thread. Each has an async twin whose name starts with `a`.
    """

    _sessions: Sessions
    _presenter: Presenter
    _kinds: Mapping[str, str]
    _mask: bool | None

    def citations(
        self,
        state: Any,
        config: RunnableConfig | None = None,
        *,
        text: object = None,
        store: BaseStore | None = None,
    ) -> list[Citation[Document]]:
        """The references in an answer, each checked against what reached a model.

        Args:
            state: The conversation. `None` means the run that this thread is in the middle of.
            config: Has the `thread_id`.
            text: The answer, as text or data. By default it is the last turn's.
            store: The graph's store.
        """
        session, values = self._sessions.of_state(state, config, store)
        messages = messages_of(values)
        in_flight = session.prompts_in_flight() if state is None else []
        return session.exchange().citations(
            _last_answer(values, messages) if text is None else answer_of(text),
            to_document,
            shown=session.shown(),
            sent=[*_sent_in_hand_built_graph(messages), *in_flight],
            context=[*Prompt.of(messages).texts, *in_flight],
        )

    async def acitations(
        self,
        state: Any,
        config: RunnableConfig | None = None,
        *,
        text: object = None,
        store: BaseStore | None = None,
    ) -> list[Citation[Document]]:
        return await in_thread(lambda: self.citations(state, config, text=text, store=store))

    def cache_for(
        self, state: Any, config: RunnableConfig | None = None, *, store: BaseStore | None = None
    ) -> DocumentCache:
        """This agent's fork: the conversation's documents, and what `state` displays of them."""
        session, values = self._sessions.of_state(state, config, store)
        return session.exchange(self._presenter).cache(Prompt.of(messages_of(values)).texts)

    async def acache_for(
        self, state: Any, config: RunnableConfig | None = None, *, store: BaseStore | None = None
    ) -> DocumentCache:
        return await in_thread(lambda: self.cache_for(state, config, store=store))

    def helpful_documents(
        self, state: Any, config: RunnableConfig | None = None, *, store: BaseStore | None = None
    ) -> list[Document]:
        """The Documents of the `report_helpful_ids` call that ended the run, best first."""
        session, values = self._sessions.of_state(state, config, store)
        for message in _last_turn(messages_of(values)):
            if self._kinds.get(message.name or "") == "report" and (entry := entry_of(message)):
                return list(map(to_document, session.exchange().report(entry["ids"]).hits))
        return []

    async def ahelpful_documents(
        self, state: Any, config: RunnableConfig | None = None, *, store: BaseStore | None = None
    ) -> list[Document]:
        return await in_thread(lambda: self.helpful_documents(state, config, store=store))

    def report(
        self,
        state: Any,
        config: RunnableConfig | None = None,
        *,
        others: Mapping[str, Any] | None = None,
        count_tokens: Callable[[str], int] | None = None,
        store: BaseStore | None = None,
    ) -> Report:
        """What this agent was shown, beside the states of any `others`, by name."""
        agents = {}
        for name, own in {"agent": state, **(others or {})}.items():
            session, values = self._sessions.of_state(own, config, store)
            prompt, cache = Prompt.of(messages_of(values)), session.exchange().cache(())
            masks = self._mask is not False
            agents[name] = Transcript(prompt.texts, prompt.verbatim, cache, masks, prompt.restarts)
        return sid.report(agents, count_tokens=count_tokens or self._presenter.count_tokens)

    async def areport(
        self, state: Any, config: RunnableConfig | None = None, **options: Any
    ) -> Report:
        return await in_thread(lambda: self.report(state, config, **options))

    def delete_documents(self, config: RunnableConfig, *, store: BaseStore | None = None) -> None:
        """Delete the documents of a thread's conversations from the stores. Checkpoints stay."""
        self._sessions.delete(config, store)

    async def adelete_documents(
        self, config: RunnableConfig, *, store: BaseStore | None = None
    ) -> None:
        await in_thread(self._sessions.delete, config, store)


def _last_turn(messages: Sequence[BaseMessage]) -> Iterator[BaseMessage]:
    """Latest first."""
    for message in reversed(messages):
        if message.type == "human":
            return
        yield message


def _last_answer(values: Mapping[str, Any], messages: Sequence[BaseMessage]) -> object:
    if (structured := values.get("structured_response")) is not None:
        return structured
    reply = next((m for m in reversed(messages) if isinstance(m, AIMessage)), None)
    return "" if reply is None else answer_of(reply)


def _sent_in_hand_built_graph(messages: Sequence[BaseMessage]) -> list[str]:
    """The texts that a reply has a receipt for, or that lie between replies which say nothing."""
    sent: list[str] = []
    waiting: list[str] = []
    was_watched = False
    for message in messages:
        if not isinstance(message, AIMessage):
            waiting += (text for _, text in texts_of(message))
            continue
        if (entry := entry_of(message)) is None:
            sent += () if was_watched else waiting
        elif received := entry.get("received"):
            sent += (text for text in waiting if set(receipt([text])) & set(received))
        waiting, was_watched = [], entry is not None
    return sent
