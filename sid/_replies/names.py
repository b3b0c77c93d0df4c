"""What a field is for, judged by its name and its value."""

import re
from collections.abc import Mapping
from typing import Any

from sid._structures import vocabulary, words_of

# The likeliest come first.
_TITLES = ("title", "headline", "heading", "subject", "name", "filename", "label")
_LINKS = ("url", "link", "href", "uri", "permalink", "source")
# What may stand before a title's word: `page_name` is the result's, and `author_name` is not.
_OWN = vocabulary("page doc document article result item file display full web source")
_WRAPPERS = vocabulary("metadata meta source payload fields properties attributes document node")
_TEXTS = vocabulary(
    "content contents text body snippet snippets markdown html description summary abstract",
    "excerpt extract passage chunk highlights answer transcript",
)
_PICTURES = vocabulary("image images img thumbnail thumb icon favicon logo avatar screenshot")
_FURNITURE = _PICTURES | vocabulary(
    "og twitter fb viewport robots referrer generator charset msapplication mime",
    "cache cached proxy scrape",
)
_RANKING = vocabulary("score scores rank position distance similarity relevance certainty")
_VECTORS = vocabulary("embedding embeddings vector vectors")
_FAILURES = vocabulary("error errors warning warnings failed failures exception traceback")
_REMARKS = _PICTURES | _FAILURES | vocabulary("answer related suggestions follow")
_PAGING = vocabulary("next cursor previous prev pagination continuation more truncated")
_BYLINE = vocabulary("date published updated modified created year author")
_HANDLES = _BYLINE | vocabulary("id key time page path")
_FACTS = _HANDLES | vocabulary("by user owner status state type kind category language site price")

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]{1,20}://\S+")
_SIGN_OF_PROSE = re.compile(r"[\s\u0e00-\U0010ffff]|</")
_SHORTEST_UNNAMED_TEXT = 60


def is_url(value: Any) -> bool:
    return isinstance(value, str) and bool(_URL.fullmatch(value))


def is_prose(value: Any) -> bool:
    """Words, as against a URL, a token or base64. Some scripts have no spaces."""
    return isinstance(value, str) and bool(_SIGN_OF_PROSE.search(value)) and not is_url(value)


def is_text(key: str, value: Any) -> bool:
    if not isinstance(value, str) or not value.strip() or is_failure(key):
        return False
    if words_of(key)[-1] in _TEXTS:
        return is_prose(value) or key == "page_content"
    return len(value) >= _SHORTEST_UNNAMED_TEXT and is_prose(value) and not is_furniture(key)


def is_wrapper(key: str) -> bool:
    """Whether the fields under this key are the result's own."""
    return words_of(key)[-1] in _WRAPPERS or key.isdigit()


def is_failure(key: str) -> bool:
    return not _FAILURES.isdisjoint(words_of(key))


def is_remark(key: str) -> bool:
    """Whether this is something that a tool says beside its results."""
    return not _REMARKS.isdisjoint(words_of(key))


def is_paging(key: str) -> bool:
    return not _PAGING.isdisjoint(words_of(key))


def is_furniture(key: str) -> bool:
    """Whether this describes a web page to browsers, or its fetching to the tool's makers."""
    return not _FURNITURE.isdisjoint(words_of(key))


def is_byline(key: str) -> bool:
    return key == "id" or not _BYLINE.isdisjoint(words_of(key))


def is_handle(key: str) -> bool:
    """Whether a model may need this to judge a result, or to ask for it again."""
    return not _HANDLES.isdisjoint(words_of(key))


def is_ranking(key: str, value: Any) -> bool:
    """Whether this only says how the search came by the result."""
    words = words_of(key)
    if isinstance(value, list):
        return words[-1] in _VECTORS | _RANKING and all(type(v) in (int, float) for v in value)
    if type(value) is float:
        return words[-1] in _RANKING or key.isdigit()
    return type(value) is int and len(words) == 1 and words[0] in _RANKING


def title_key(fields: Mapping[str, Any]) -> str | None:
    ranked = [
        (_TITLES.index(words[-1]), len(words), index, key)
        for index, (key, value) in enumerate(fields.items())
        if (words := words_of(key))[-1] in _TITLES
        and (_OWN.issuperset(words[:-1]) or words[-1] == "title")
        and isinstance(value, str)
        and len(value) <= 1_000
    ]
    return min(ranked)[-1] if ranked else None


def may_be_title(key: str, value: Any) -> bool:
    return (
        isinstance(value, str)
        and (is_prose(value) or value.istitle())
        and any(map(str.isalpha, value))
        and (_FACTS | _TEXTS | _FAILURES).isdisjoint(words_of(key))
        and not is_furniture(key)
    )


def url_key(fields: Mapping[str, Any]) -> str | None:
    ranked = []
    for index, (key, value) in enumerate(fields.items()):
        words = words_of(key)
        named = words[-1] in _LINKS
        # A page may be known by a path, such as `/wiki/Refunds`.
        relative = isinstance(value, str) and len(words) == 1 and words[0] in _LINKS[:-1]
        if (is_url(value) or relative) and not (is_furniture(key) or is_paging(key)):
            for_people = not {"html", "web"}.isdisjoint(words)
            rank = _LINKS.index(words[-1]) if named else len(_LINKS)
            ranked.append((not is_url(value), "." in key, not for_people, rank, len(words), index))
    return list(fields)[min(ranked)[-1]] if ranked else None
