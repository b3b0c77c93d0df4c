"""The drop-ins for chains: a compressor, and a retriever around another."""

from collections.abc import Sequence
from typing import Any

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
    Callbacks,
)
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.retrievers import BaseRetriever, RetrieverLike
from langchain_core.runnables import RunnableConfig, run_in_executor
from langchain_core.runnables.config import ensure_config
from langchain_core.vectorstores import VectorStoreRetriever
from pydantic import BaseModel, ConfigDict, PositiveInt, model_validator

from sid import DocumentCache, Selector
from sid._agents.presenter import Presenter
from sid_langchain._documents import to_hits


class _Options(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    selector: Selector | None = None
    """Which parts of the hits to show. The default is `sid.Passages()`."""
    display_fields: list[str] | None = None
    """The metadata keys that the model may see. The default is `["title"]`."""
    language: str = "english"
    cache: DocumentCache | None = None
    """Masks what this fork was shown before. Only for a prompt that is never trimmed."""

    @model_validator(mode="after")
    def _check_options(self) -> "_Options":
        self._presenter()
        return self

    def _presenter(self) -> Presenter:
        return Presenter(self.selector, self.display_fields, self.language)

    def _views(self, query: str, documents: Sequence[Document]) -> list[Document]:
        views = []
        for index, view in self._presenter().replacements(query, to_hits(documents), self.cache):
            original = documents[index]
            content = original.page_content if view is None else view
            update = {"page_content": content, "metadata": dict(original.metadata)}
            views.append(original.model_copy(update=update))
        return views


class SidCompressor(_Options, BaseDocumentCompressor):
    """Replaces each Document's text with its view, and keeps its id and metadata."""

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> list[Document]:
        return self._views(query, list(documents))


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
        return self._views(query, self.retriever.invoke(query, config, **kwargs)[:k])

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **kwargs: Any
    ) -> list[Document]:
        config, k = self._prepare(run_manager.get_child(), kwargs)
        documents = await self.retriever.ainvoke(query, config, **kwargs)
        return await run_in_executor(None, self._views, query, documents[:k])

    def _prepare(
        self, callbacks: Callbacks, kwargs: dict[str, Any]
    ) -> tuple[RunnableConfig, int | None]:
        """The inner retriever's config and `k`. Leaves in `kwargs` only what it should get."""
        configurable = kwargs.pop("_config", {}).get("configurable", {})
        k = kwargs.pop("k", self.k)
        if k is not None and isinstance(self.retriever, VectorStoreRetriever):
            kwargs["k"] = k
        return {"callbacks": callbacks, "configurable": configurable}, k
