"""What makes two hits the same document."""

import functools
import hashlib
import json
import math
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from sid._format.rendering import display_value
from sid._hits import PINS_KEY
from sid.stores import digest

_RETRIEVAL = (
    "relevance|relevancy|rerank|reranker|reranking|similarity|vector|cosine|bm25|rrf|hybrid|dense|"
    "sparse|fulltext|keyword|semantic|search|query|retrieval|retriever|match|original|result|hit"
)
_MEASURE = "score|distance|dist|similarity|relevance|certainty"
_ANY_VALUE = re.compile(
    rf"(({_RETRIEVAL})_)*({_MEASURE}|explain_score)|(({_RETRIEVAL})_)+(rank|position)"
    r"|(start|end)_(char_)?(index|idx|offset)|offset|buffer_idx|search_(highlights|captions)"
    r"|(ingested|indexed|retrieved|fetched|scraped|crawled|last_accessed)_(at|date|time)"
    rf"|node_(content|type)|scrape_id|{PINS_KEY}"
)
_FLOAT_VALUE = re.compile(rf".*_({_MEASURE})")
_INTEGER_VALUE = re.compile("rank|position")
# A store's ids for its own rows. Under these keys, only a readable name says where a text is from.
_ROW_ID = re.compile("id|pk|uuid|(node|vector|point|chunk)_id")
_PARENT_ID = re.compile("(ref_)?doc_id|document_id")
_GENERATED = re.compile(r"\d+|[0-9a-fA-F-]{20,}")
_SOURCE = re.compile("(.*_)?(source|url|uri|link|path|file|filename)|file_name")
_VECTOR = re.compile("(.*_)?(vector|vec|embedding|emb)s?(_.*)?")
_SHORTEST_UNNAMED_VECTOR = 64
_AS_JSON = json.JSONEncoder(default=digest).encode


def without_vectors(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Some stores return each hit's vector, which is several times the size of its text."""
    return {
        key: value
        for key, value in metadata.items()
        if type(value) in (str, int) or not _is_vector(_words(key), value)
    }


def _is_vector(key: str, value: Any) -> bool:
    if type(value).__module__ == "numpy":
        value = value.tolist()
    if isinstance(value, Mapping):
        parts = list(value.values())
        is_named = bool(parts and _VECTOR.fullmatch(key))
        return is_named and (_are_numbers(parts) or all(map(_are_numbers, parts)))
    if not _are_numbers(value):
        return False
    if _VECTOR.fullmatch(key):
        return len(value) > 3
    # Under any other name, it takes a unit length to tell an embedding from a series of prices.
    return len(value) >= _SHORTEST_UNNAMED_VECTOR and abs(math.hypot(*value) - 1) < 0.01


def _are_numbers(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and all(
        issubclass(kind, float) or kind is int or kind.__name__ in ("float16", "float32")
        for kind in set(map(type, value))
    )


def identify(
    text: str,
    metadata: Mapping[str, Any],
    source_id: str | None,
    identity_fields: Collection[str] | None,
    display_fields: Collection[str],
) -> str:
    """A hit's `data_id`. Its metadata must be plain, and have no vectors."""
    present = {key: value for key, value in metadata.items() if value is not None}
    if identity_fields is not None:
        parts = {key: present[key] for key in identity_fields if key in present}
        source_id = None
    else:
        parts = {k: v for k, v in present.items() if k in display_fields or _rule(k)(v)}
        parents = sorted({str(v) for k, v in present.items() if _PARENT_ID.fullmatch(_words(k))})
        names_source = any(_SOURCE.fullmatch(_words(key)) for key in parts)
        source_id = None if names_source else source_id or " ".join(parents) or None
    return _hashed(_AS_JSON((source_id, _in_order(parts))), text)


def is_row_id(key: object) -> bool:
    return bool(_ROW_ID.fullmatch(_words(key)) or _PARENT_ID.fullmatch(_words(key)))


def _in_order(value: Any) -> Any:
    if isinstance(value, dict):
        return {"": [(key, _in_order(value[key])) for key in sorted(value, key=str)]}
    return list(map(_in_order, value)) if isinstance(value, (list, tuple)) else value


@functools.lru_cache(maxsize=1024)
def _rule(key: object) -> Callable[[Any], bool]:
    """Says whether a value under this key stays the same between queries and ingestions."""
    words = _words(key)
    if _ANY_VALUE.fullmatch(words):
        return lambda _: False
    if _FLOAT_VALUE.fullmatch(words):
        return lambda value: not isinstance(value, float)
    if _INTEGER_VALUE.fullmatch(words):
        return lambda value: not isinstance(value, int)
    if _ROW_ID.fullmatch(words):
        return lambda value: not _GENERATED.fullmatch(str(value))
    if _PARENT_ID.fullmatch(words):
        return lambda value: isinstance(value, int) or not _GENERATED.fullmatch(str(value))
    return lambda _: True


@functools.lru_cache(maxsize=1024)
def _words(key: object) -> str:
    """`@search.rerankerScore` as `search_reranker_score`."""
    return "_".join(re.findall("[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])", str(key))).lower()


def identify_as_version_1(text: str, metadata: Mapping[str, Any], fields: Mapping[str, Any]) -> str:
    """The `data_id` under which format version 1 filed a hit."""
    keys = ("source", "page", "file_path", "file_name", "page_label")
    source = {key: display_value(metadata[key]) for key in keys if metadata.get(key) is not None}
    return _hashed(json.dumps([fields, source], sort_keys=True), text)


def _hashed(prefix: str, text: str) -> str:
    hashed = hashlib.blake2b(prefix.encode())
    hashed.update(text.encode())
    return hashed.hexdigest()[:32]
