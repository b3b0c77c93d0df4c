"""Between LlamaIndex's nodes and the core's hits."""

from collections.abc import Iterable
from typing import Any

from llama_index.core.base.llms.types import BaseContentBlock, TextBlock
from llama_index.core.schema import (
    BaseNode,
    ImageNode,
    MetadataMode,
    NodeWithScore,
    RelatedNodeType,
    TextNode,
)

from sid._agents.hits import Hit
from sid._checks import echo

_KEPT = {
    "id_",
    "start_char_idx",
    "end_char_idx",
    "excluded_llm_metadata_keys",
    "excluded_embed_metadata_keys",
}


def to_hits(nodes: Iterable[NodeWithScore]) -> list[Hit]:
    hits = []
    for scored in nodes:
        if not isinstance(scored, NodeWithScore):
            raise TypeError(f"expected a retriever's NodeWithScore, got {echo(scored)}")
        node = scored.node
        extra = node.model_dump(mode="json", include=_KEPT)
        extra["score"] = scored.score
        extra["relationships"] = {
            kind.value: _link(related) for kind, related in node.relationships.items()
        }
        hits.append(Hit(node.get_content(), node.metadata, extra, node.excluded_llm_metadata_keys))
    return hits


def _link(related: RelatedNodeType) -> Any:
    """Without the related node's metadata, which would repeat this node's several times over."""
    if isinstance(related, list):
        return [_link(each) for each in related]
    return related.model_dump(mode="json", include={"node_id", "node_type"})


def to_node(hit: Hit) -> NodeWithScore:
    extra = dict(hit.extra)
    score = extra.pop("score", None)
    node = TextNode.from_dict({**extra, "text": hit.text, "metadata": hit.metadata})
    return NodeWithScore(node=node, score=score)


def has_media(node: BaseNode) -> bool:
    resources = ("image_resource", "audio_resource", "video_resource")
    return isinstance(node, ImageNode) or any(getattr(node, name, None) for name in resources)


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
