"""Either framework's search results as hits, told by their attributes alone."""

from collections.abc import Iterable, Mapping
from typing import Any

from sid._checks import brief_repr
from sid._format.parsing import parse_views
from sid._hits import Hit
from sid._nodes import hit_of_node

_MEDIA = ("image", "image_path", "image_url", "image_resource", "audio_resource", "video_resource")


def hits_among(results: Any) -> list[Hit]:
    if isinstance(results, (str, Mapping)) or not isinstance(results, Iterable):
        raise TypeError(f"a search must give a list of hits, got {brief_repr(results)}")
    hits = list(map(_as_hit, results))
    if hits and all(_is_view(hit.text) for hit in hits):
        raise ValueError("these hits are views already; evaluate the retriever that found them")
    return hits


def _is_view(text: str) -> bool:
    return any(view.position[0] == 0 for view in parse_views(text))


def _as_hit(result: Any) -> Hit:
    if isinstance(result, tuple) and len(result) == 2 and hasattr(result[0], "page_content"):
        result, _score = result
    if isinstance(result, Hit):
        return result
    if isinstance(result, str):
        return Hit(result)
    if hasattr(result, "page_content"):
        return Hit(result.page_content, result.metadata)
    if hasattr(node := getattr(result, "node", result), "excluded_llm_metadata_keys"):
        has_media = any(getattr(node, kind, None) for kind in _MEDIA)
        return Hit("") if has_media else hit_of_node(node)
    raise TypeError(
        f"a hit must be a string, a sid.Hit, a Document or a node, got {brief_repr(result)}"
    )
