"""The drop-ins for chains: a compressor, and a retriever around another."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
    Callbacks,
)
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.retrievers import BaseRetriever, RetrieverLike
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import ensure_config
from langchain_core.vectorstores import VectorStoreRetriever
from pydantic import BaseModel, ConfigDict, PositiveInt, model_validator

from sid import DocumentCache, Selector
from sid.adapters import Presenter, SearchCall, in_thread, replacements, views_for_chain
from sid_langchain._documents import to_hits
from sid_langchain._recording import record_views
from sid_langchain._sent import call_in_agent
from sid_langchain._traces import report_savings


class _Options(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    selector: Selector | None = None
    """Which parts of the hits to show. The default is `sid.Passages()`."""
    display_fields: list[str] | None = None
    """The metadata keys that the model may see. The default is `["title"]`."""
    identity_fields: list[str] | None = None
    """The metadata keys that, with its text, say which document a hit is."""
    language: str | None = None
    """The language of the documents. By default it is detected for each."""
    max_tokens: int | None = None
    """A cap on all the views together, joined by blank lines, markup included."""
    count_tokens: Callable[[str], int] | None = None
    """Counts a text's tokens. Without it, the cap uses a high estimate."""
    cache: DocumentCache | None = None
    """Masks what this fork was shown before. Only for a prompt that is never trimmed."""

    @model_validator(mode="after")
    def _check_options(self) -> "_Options":
        self._presenter()
        return self

    def _presenter(self) -> Presenter:
        options = {name: getattr(self, name) for name in _Options.model_fields if name != "cache"}
        return Presenter(**options)

    def _views(
        self, query: str, documents: Sequence[Document], config: RunnableConfig
    ) -> list[Document]:
        hits, presenter = to_hits(documents), self._presenter()
        if self.cache is None and (call := call_in_agent(config)):
            session = call.session()
            result = session.exchange(presenter).search(SearchCall(query), hits)
            record_views(call, session, result)
            session.keep()
        else:
            result = views_for_chain(query, hits, presenter, self.cache)
        report_savings(config.get("callbacks"), result, presenter)
        return [_with_text(documents[index], view) for index, view in replacements(hits, result)]


def _with_text(document: Document, view: str | None) -> Document:
    content = document.page_content if view is None else view
    return document.model_copy(
        update={"page_content": content, "metadata": dict(document.metadata)}
    )


class SidCompressor(_Options, BaseDocumentCompressor):
    """Replaces each Document's text with its view, and keeps its id and metadata."""

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> list[Document]:
        return self._views(query, list(documents), {"callbacks": callbacks})

    async def acompress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> list[Document]:
        return await in_thread(self.compress_documents, documents, query, callbacks)


class SidRetriever(_Options, BaseRetriever):
    """Gives another retriever's Documents with their views as text."""

    model_config = ConfigDict(extra="forbid")

    retriever: RetrieverLike
    k: PositiveInt | None = None
    """The most hits to keep. A vector store is also asked for this many."""

    # `BaseRetriever` hands on only the callbacks, and the inner retriever may be configurable.
    def invoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        return super().invoke(input, config, _config=ensure_config(config), **kwargs)

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        return await super().ainvoke(input, config, _config=ensure_config(config), **kwargs)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        config, k = self._prepare(run_manager.get_child(), kwargs)
        return self._views(query, self.retriever.invoke(query, config, **kwargs)[:k], config)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        config, k = self._prepare(run_manager.get_child(), kwargs)
        documents = await self.retriever.ainvoke(query, config, **kwargs)
        return await in_thread(self._views, query, documents[:k], config)

    def _prepare(
        self, callbacks: Callbacks, kwargs: dict[str, Any]
    ) -> tuple[RunnableConfig, int | None]:
        """The inner retriever's config and `k`. Leaves in `kwargs` only what it should get."""
        configurable = kwargs.pop("_config", {}).get("configurable", {})
        k = kwargs.pop("k", self.k)
        if k is not None and isinstance(self.retriever, VectorStoreRetriever):
            kwargs["k"] = k
        return {"callbacks": callbacks, "configurable": configurable}, k
