"""The drop-in for query and chat engines."""

import dataclasses
from typing import Any

from llama_index.core.postprocessor.types import BaseNodePostprocessor
from llama_index.core.schema import NodeWithScore, QueryBundle
from pydantic import ConfigDict, Field, field_serializer, field_validator, model_validator

from sid import DocumentCache, Passages, Selector, WholeText, Windows
from sid._agents.presenter import Presenter
from sid._checks import brief_repr
from sid_llamaindex._nodes import has_media, to_hits
from sid_llamaindex._view_node import ViewNode

_SELECTORS = {kind.__name__: kind for kind in (Passages, Windows, WholeText)}


class SidPostprocessor(BaseNodePostprocessor):
    """Gives the LLM each node's view, and leaves `source_nodes` their text and metadata.

    List it last, after any reranker.
    """

    model_config = ConfigDict(extra="forbid")

    selector: Selector | None = Field(
        default=None, description="Which parts of the hits to show; by default `sid.Passages()`."
    )
    display_fields: list[str] | None = Field(
        default=None, description='The metadata keys that the model may see; by default "title".'
    )
    language: str = "english"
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
        if type(selector) in _SELECTORS.values():
            return {"class_name": type(selector).__name__, **dataclasses.asdict(selector)}
        return None if selector is None else {"class_name": type(selector).__qualname__}

    @field_validator("selector", mode="before")
    @classmethod
    def _load_selector(cls, selector: Any) -> Any:
        if not isinstance(selector, dict):
            return selector
        options = dict(selector)
        if (name := options.pop("class_name", None)) not in _SELECTORS:
            raise ValueError(
                f"cannot rebuild the selector {brief_repr(name)}; pass it as selector="
            )
        return _SELECTORS[name](**options)

    @model_validator(mode="after")
    def _check_options(self) -> "SidPostprocessor":
        self._presenter()
        return self

    def _presenter(self) -> Presenter:
        return Presenter(self.selector, self.display_fields, self.language)

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        hits = [
            hit._replace(text="") if has_media(scored.node) else hit
            for scored, hit in zip(nodes, to_hits(nodes), strict=True)
        ]
        query = query_bundle.query_str if query_bundle else ""
        results = []
        for index, view in self._presenter().replacements(query, hits, self.cache):
            node = nodes[index].node
            own = node if has_media(node) else ViewNode.of(node, view)
            results.append(NodeWithScore(node=own, score=nodes[index].score))
        return results
