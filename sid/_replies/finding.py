"""Finds the results in a reply's data, by their shape."""

from typing import Any

from sid._replies import names
from sid._replies.data import Opaque, Vector
from sid._replies.limits import MAX_RESULTS, check_limit
from sid._replies.listings import read_text
from sid._replies.records import Fields, flattened, is_empty, spelled, texts_of
from sid._structures import words_of

# The least text that makes a document of something that is not in a list of results:
_SHORTEST_ALONE = 500
_SHORTEST_BESIDE_RESULTS = 2_000
# Of the strings in a list, those this long are results, and those under a tenth of the longest
# are otherwise remarks.
_SHORTEST_SURE_ITEM = 200
_LONGEST_REMARKS = 4_000
_COLUMNS = ("ids", "metadatas", "urls", "titles", "distances", "scores")


class Finder:
    """`take` moves the results of some data to `results`, and returns what is left of it."""

    def __init__(self) -> None:
        self.results: list[Fields] = []

    def take(self, data: Any) -> Any:
        if isinstance(data, dict):
            items = _keyed(data)
            return self._from_list(items) if items else self._from_dict(_from_columns(data))
        if isinstance(data, list):
            return self._from_list(data)
        return self._from_text(data, {}) if _is_text(data, _SHORTEST_ALONE) else data

    def _add(self, fields: Fields) -> None:
        self.results.append(fields)
        check_limit(len(self.results), MAX_RESULTS, "results")

    def _from_text(self, text: str, known: Fields) -> str:
        results, rest = read_text(text)
        for fields in results:
            self._add(known | fields)
        return rest

    def _from_list(self, items: list[Any]) -> list[Any]:
        if isinstance(items, Vector):
            return items
        longest = max((len(item) for item in items if isinstance(item, str)), default=0)
        shortest = min(_SHORTEST_SURE_ITEM, longest // 10)
        left = []
        for item in items:
            if _is_row(item):
                row = {str(column): value for column, value in enumerate(item, 1)}
                item = list((self._from_dict(row, listed=True) or {}).values())
            elif isinstance(item, dict):
                item = self._from_dict(item, listed=True)
            elif isinstance(item, list):
                item = self._from_list(item)
            elif _is_text(item, shortest):
                item = self._from_text(item, {})
            if not is_empty(item):
                left.append(item)
        return left

    def _from_dict(self, data: Fields, listed: bool = False) -> Fields | None:
        """A dict is a result, or holds some, or both. Gives back `data` itself if neither."""
        first = len(self.results)
        named = _is_named(data)
        whole = listed or named or any(_is_text(v, _SHORTEST_ALONE) for v in data.values())
        left = self._without_results(data, whole, keep_parts=named and listed, strings=not named)
        holds_results = len(self.results) > first
        if whole:
            fields = flattened(left)
            if listed and (named or not holds_results):
                lengths, shortest = [*map(len, texts_of(fields).values())], 1
            else:
                said = {key: value for key, value in fields.items() if not names.is_remark(key)}
                lengths = [*map(len, texts_of(said).values())]
                shortest = _SHORTEST_BESIDE_RESULTS if holds_results else _SHORTEST_ALONE
            if max(lengths, default=0) >= shortest:
                return self._as_result(left, first, alone=not listed, named=named)
        return left if holds_results else data

    def _as_result(self, data: Fields, place: int, alone: bool, named: bool) -> Fields | None:
        remarks = {k: v for k, v in data.items() if alone and _is_for_the_model(k, v)}
        own = flattened({key: value for key, value in data.items() if key not in remarks})
        if alone and not named and "page_content" not in own:
            # A wrapper such as `{"result": text, "cursor": ...}`, whose text may list results.
            texts = {k: v for k, v in texts_of(own).items() if len(v) >= _SHORTEST_ALONE}
            for key, text in texts.items():
                own[key] = self._from_text(text, {"key": key} if len(texts) > 1 else {})
            return flattened({**remarks, "fields": own})
        self._add(own)
        self.results.insert(place, self.results.pop())
        return remarks

    def _without_results(
        self, data: Fields, whole: bool, keep_parts: bool, strings: bool
    ) -> Fields:
        """If `whole`, the dict may be one result, so only lists are taken out of it."""
        left = {}
        for key, value in data.items():
            if not isinstance(value, (list, dict)) or _is_for_the_model(key, value):
                left[key] = value
            elif isinstance(value, dict) and whole and not _keyed(value):
                left[key] = self._without_results(value, whole, keep_parts, strings)
            elif isinstance(value, list) and _are_parts(value, keep_parts, strings):
                left[key] = value
            else:
                left[key] = self.take(value)
        return left


def _is_text(value: Any, shortest: int) -> bool:
    return names.is_text("", value) and len(value) >= shortest and not isinstance(value, Opaque)


def _is_named(data: Fields) -> bool:
    """Whether it has a title or a link of its own."""
    own = flattened({k: v for k, v in data.items() if names.is_wrapper(k) or type(v) is str})
    own = {key: value for key, value in own.items() if "." not in key and not names.is_paging(key)}
    return bool(names.title_key(own) or names.url_key(own))


def _is_for_the_model(key: str, value: Any) -> bool:
    """An answer, an error or a cursor is given whole. A long list is results under any name."""
    if not (names.is_remark(key) or names.is_paging(key)):
        return False
    return not isinstance(value, (list, dict)) or _size(value, _LONGEST_REMARKS) >= 0


def _size(value: Any, allowance: int) -> int:
    """What is left of an allowance of characters. It stops counting once none is."""
    if not isinstance(value, (list, dict)):
        return allowance - len(spelled(value))
    for item in value.values() if isinstance(value, dict) else value:
        if (allowance := _size(item, allowance - 1)) < 0:
            break
    return allowance


def _are_parts(items: list[Any], keep_parts: bool, strings: bool) -> bool:
    """Whether these are pieces of the result that holds them, such as highlights or comments."""
    if all(isinstance(item, str) for item in items):
        return not strings
    return keep_parts and not any(isinstance(item, dict) and _is_named(item) for item in items)


def _is_row(item: Any) -> bool:
    """Such as `[title, url, text]` or `(document, score)`, as against a list of results."""
    if not isinstance(item, list) or any(isinstance(value, list) for value in item):
        return False
    texts = sum(isinstance(value, dict) or _is_text(value, 0) for value in item)
    return 0 < texts < len(item) and (texts == 1 or any(map(names.is_url, item)))


def _keyed(data: Fields) -> list[Any] | None:
    """The items of a mapping from ids or URLs to results."""
    values = list(data.values())
    if values and all(map(names.is_url, data)):
        return [
            {"url": url, "fields" if isinstance(value, dict) else "content": value}
            for url, value in data.items()
        ]
    if len(values) > 1 and all(
        isinstance(value, dict) and value.keys() == values[0].keys() and "key" not in value
        for value in values
    ):
        return [{"key": key, **value} for key, value in data.items()]
    return None


def _from_columns(data: Fields) -> Fields:
    """Vector stores give a list of texts beside lists of their ids and metadata."""
    columns = {
        key: value[0] if len(value) == 1 and isinstance(value[0], list) else value
        for key, value in data.items()
        if isinstance(value, list) and value and not names.is_remark(key)
    }
    texts = [column for column in columns.values() if all(_is_text(v, 0) for v in column)]
    if len(texts) != 1 or not any(words_of(key)[-1] in _COLUMNS for key in columns):
        return data
    columns = {key: column for key, column in columns.items() if len(column) == len(texts[0])}
    keys = [key.removesuffix("s") for key in columns]
    if len(set(keys)) < len(keys) or "results" in data.keys() - columns.keys():
        return data
    rows = [dict(zip(keys, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return {key: value for key, value in data.items() if key not in columns} | {"results": rows}
