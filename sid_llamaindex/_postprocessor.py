"""The drop-in for query and chat engines."""

import dataclasses
from collections.abc import Callable
from typing import Any

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle
from pydantic import ConfigDict, Field, field_serializer, field_validator, model_validator

from sid import DocumentCache, Passages, Selector, WholeText, Windows
from sid.adapters import Presenter, SearchCall, in_thread, replacements, views_for_chain
from sid_llamaindex._nodes import has_media, to_hits
from sid_llamaindex._runs import running_session
from sid_llamaindex._traces import report_savings
from sid_llamaindex._view_node import ViewNode

_SELECTORS = {kind.__name__: kind for kind in (Passages, Windows, WholeText)}
_SIZES = ("budget", "size")


class SidPostprocessor(BaseNodePostprocessor):
    """Gives the LLM each node's view, and leaves `source_nodes` their text and metadata.

    List it last, after any reranker.
    """

    model_config = ConfigDict(extra="forbid")

    selector: Selector | None = Field(
        default=None, description="Which parts of the hits to show; by default `sid.Passages()`."
    )
    display_fields: list[str] | None = Field(
        default=None,
        description="The metadata keys that the model may see; by default, as in LlamaIndex.",
    )
    identity_fields: list[str] | None = Field(
        default=None,
        description="The metadata keys that, with its text, say which document a hit is.",
    )
    language: str | None = Field(
        default=None, description="The documents' language; by default it is detected for each."
    )
    max_tokens: int | None = Field(
        default=None, description="A cap on all the views, joined by blank lines, markup included."
    )
    count_tokens: Callable[[str], int] | None = Field(
        default=None, exclude=True, description="Without it, the cap uses a high estimate."
    )
    cache: DocumentCache | None = Field(
        default=None,
        exclude=True,
        description="Masks what this fork was shown before. Only for a prompt that only grows.",
    )

    @classmethod
    def class_name(cls) -> str:
        return "SidPostprocessor"

    @field_serializer("selector")
    def _describe_selector(self, selector: Any) -> dict[str, Any] | None:
        if getattr(selector, "embed", None) is not None:
            return {"class_name": f"{type(selector).__qualname__} with embed"}
        if type(selector) in _SELECTORS.values():
            sizes = {name: getattr(selector, name) for name in _SIZES if hasattr(selector, name)}
            return {"class_name": type(selector).__name__, **sizes}
        return None if selector is None else {"class_name": type(selector).__qualname__}

    @field_validator("selector", mode="before")
    @classmethod
    def _load_selector(cls, selector: Any) -> Any:
        if not isinstance(selector, dict):
            return selector
        options = dict(selector)
        if (name := options.pop("class_name", None)) not in _SELECTORS:
            raise ValueError(f"cannot rebuild the selector {name!r:.100}; pass it as selector=")
        return _SELECTORS[name](**options)

    @model_validator(mode="after")
    def _check_options(self) -> "SidPostprocessor":
        self._presenter()
        return self

    def _presenter(self) -> Presenter:
        return Presenter(
            selector=self.selector,
            display_fields=self.display_fields,
            identity_fields=self.identity_fields,
            language=self.language,
            max_tokens=self.max_tokens,
            count_tokens=self.count_tokens,
        )

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        hits = [
            dataclasses.replace(hit, text="") if has_media(scored.node) else hit
            for scored, hit in zip(nodes, to_hits(nodes), strict=True)
        ]
        query = query_bundle.query_str if query_bundle else ""
        presenter = self._presenter()
        if self.cache is None and (session := running_session()):
            result = session.exchange(presenter).search(SearchCall(query), hits)
            session.keep()
        else:
            result = views_for_chain(query, hits, presenter, self.cache)
        report_savings(result, presenter)
        results = []
        for index, view in replacements(hits, result):
            node = nodes[index].node
            own = node if has_media(node) else ViewNode.of(node, view)
            results.append(NodeWithScore(node=own, score=nodes[index].score))
        return results

    async def _apostprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        return await in_thread(self._postprocess_nodes, nodes, query_bundle)
