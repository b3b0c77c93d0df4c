"""A node that shows a model its view."""

import uuid
from typing import Any

from llama_index.core.base.llms.types import BaseContentBlock, TextBlock
from llama_index.core.schema import BaseNode, MetadataMode, NodeWithScore, TextNode

from sid.adapters import split_view
from sid_llamaindex import _compat


class ViewNode(TextNode):
    """To a model it is its view. To a UI it is the original text and metadata."""

    view: str | None = None

    @classmethod
    def of(cls, node: BaseNode, view: str | None) -> "ViewNode":
        shared = {name: value for name, value in node if name in TextNode.model_fields}
        own: dict[str, Any] = {
            "text": node.get_content(),
            "view": view,
            "metadata": dict(node.metadata),
            "relationships": dict(node.relationships),
            "excluded_embed_metadata_keys": list(node.excluded_embed_metadata_keys),
            # This still holds if another component rebuilds the node as a plain one.
            "excluded_llm_metadata_keys": list(node.metadata),
        }
        return cls.model_construct(**shared | own)

    @classmethod
    def class_name(cls) -> str:
        return "SidViewNode"

    def get_content(self, metadata_mode: MetadataMode = MetadataMode.NONE) -> str:
        if metadata_mode == MetadataMode.LLM and self.view is not None:
            return self.view
        return super().get_content(metadata_mode)

    def get_content_blocks(
        self, metadata_mode: MetadataMode = MetadataMode.NONE
    ) -> list[BaseContentBlock]:
        if metadata_mode == MetadataMode.LLM and self.view is not None:
            return [TextBlock(text=self.view)]
        return super().get_content_blocks(metadata_mode)

    def __setattr__(self, name: str, value: Any) -> None:
        # A later post-processor that redacts the text must not be bypassed by a stale view.
        if name == "text":
            self.view = None
        super().__setattr__(name, value)

    def as_sources(self, first_number: int) -> list["ViewNode"]:
        """A numbered node for each element. Its text is the passage, without markup."""
        sources = []
        for number, (element, passage) in enumerate(split_view(self.view or ""), first_number):
            source = ViewNode.of(self, f"Source {number}:\n{element}\n")
            update = {"id_": str(uuid.uuid4()), "text": f"Source {number}:\n{passage}\n"}
            offsets = {"start_char_idx": None, "end_char_idx": None}
            sources.append(source.model_copy(update=update | offsets))
        return sources


def _split_between_elements(
    nodes: list[NodeWithScore], split: _compat.Split
) -> list[NodeWithScore]:
    if not any(isinstance(scored.node, ViewNode) for scored in nodes):
        return split(nodes)
    sources: list[NodeWithScore] = []
    for scored in nodes:
        if isinstance(scored.node, ViewNode) and scored.node.view is not None:
            own = scored.node.as_sources(len(sources) + 1)
            sources += [NodeWithScore(node=node, score=scored.score) for node in own]
            continue
        for source in split([scored]):
            passage = source.node.get_content().partition("\n")[2]
            source.node.set_content(f"Source {len(sources) + 1}:\n{passage}")
            sources.append(source)
    return sources


# The engine cuts one string by length for both its prompt and its sources, and rebuilds the nodes
# as plain ones, so neither a node nor a post-processor can keep an element whole. An engine that
# has no view among its nodes runs as it always did.
_compat.wrap_citation_splitting(_split_between_elements)
