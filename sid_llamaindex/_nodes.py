"""Between LlamaIndex's nodes and the core's hits."""

from collections.abc import Iterable
from typing import Any

from llama_index.core.schema import (
    BaseNode,
    ImageNode,
    NodeWithScore,
    RelatedNodeType,
    TextNode,
)

from sid import Hit
from sid.adapters import hit_of_node

_KEPT = {
    "id_",
    "start_char_idx",
    "end_char_idx",
    "excluded_llm_metadata_keys",
    "excluded_embed_metadata_keys",
}


def to_hits(nodes: Iterable[NodeWithScore]) -> list[Hit]:
    return list(map(_to_hit, nodes))


def _to_hit(scored: NodeWithScore) -> Hit:
    if not isinstance(scored, NodeWithScore):
        raise TypeError(f"expected a retriever's NodeWithScore, got a {type(scored).__name__}")
    node = scored.node
    extra = node.model_dump(mode="json", include=_KEPT)
    extra["score"] = scored.score
    extra["relationships"] = {kind.value: _link(to) for kind, to in node.relationships.items()}
    return hit_of_node(node, **extra)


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
