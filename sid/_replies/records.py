"""From the fields of each result to its document and metadata, with nothing lost."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sid._replies import names
from sid._replies.data import Vector
from sid._replies.html import readable

Fields = dict[str, Any]

# A view cuts a field's value here.
MAX_FIELD_CHARS = 200
MAX_SHOWN_FIELDS = 8
_FURNITURE_OF_A_SCRAPED_PAGE = 4
_LONGEST_PATH = 100
_MOST_TEASERS = 8
_MOST_PIECES_OUT_OF_ORDER = 32
_CUT = re.compile(r"\n|\[\.\.\.\]|\.\.\.|…")
_LINK_TARGET = re.compile(r"\]\([^()\s\]]*\)")
_LAYOUT = dict.fromkeys(map(ord, " \t\r\n\xa0*_#`|[]\\"))


def flattened(record: Mapping[str, Any]) -> Fields:
    """Nested fields as `author.name`, and without the empty ones. Lists stay whole."""
    fields: Fields = {}

    def add(nested: Mapping[str, Any], short: str, full: str) -> None:
        for key, value in nested.items():
            if not isinstance(value, dict) and not is_empty(value):
                name = full + key if short + key in fields else short + key
                fields[f"{name}.{len(fields)}" if name in fields else name] = value
        for key, value in nested.items():
            if isinstance(value, dict):
                inner = short if names.is_wrapper(key) else path_to(short, key)
                add(value, inner, path_to(full, key))

    add(record, "", "")
    return fields


def path_to(prefix: str, key: str) -> str:
    """Only the end of a long path, since it is repeated for every value below it."""
    return f"{prefix}{key}."[-_LONGEST_PATH:]


def is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, (str, list, dict)) and not value)


def texts_of(fields: Fields) -> dict[str, str]:
    """The fields that could be the result's text, the likeliest first."""
    title = names.title_key(fields)
    texts = {
        key: "\n\n".join(_paragraphs(value)) if isinstance(value, list) else value
        for key, value in fields.items()
        if key != title and _holds_text(key, value)
    }
    order = sorted(texts, key=lambda key: (key != "page_content", -len(texts[key])))
    return {key: texts[key] for key in order}


def _holds_text(key: str, value: Any) -> bool:
    if isinstance(value, list):
        return any(_holds_text(key, item) for item in value)
    if isinstance(value, dict):
        return any(_holds_text(*field) for field in value.items())
    return names.is_text(key, value)


def _paragraphs(items: list[Any]) -> Iterator[str]:
    for item in items:
        if isinstance(item, dict):
            yield "\n".join(f"{key}: {_part(value)}" for key, value in flattened(item).items())
        elif not is_empty(item):
            yield _part(item)


def _part(value: Any) -> str:
    if isinstance(value, list) and _holds_text("", value):
        return "\n\n".join(_paragraphs(value))
    return readable(value)[0] if isinstance(value, str) else spelled(value)


def spelled(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class Result:
    """One result's fields, sorted into its texts and its metadata."""

    def __init__(self, fields: Fields) -> None:
        texts = texts_of(fields)
        pages = {key: readable(text) for key, text in texts.items()}
        # Markup makes a text long, so which one is the fullest shows only now.
        main = max(pages, key=lambda key: (key == "page_content", len(pages[key][0])))
        self.text, page_title = pages.pop(main)
        self.metadata: Fields = {"title": page_title} if page_title else {}
        self.sections: dict[str, str] = {}
        repeats = self._repeats({key: text for key, (text, _) in pages.items()})

        standard = {names.url_key(fields): "url", names.title_key(fields): "title"}
        for key, value in fields.items():
            if key == main or key in repeats:
                continue
            if key in pages and len(pages[key][0]) > MAX_FIELD_CHARS:
                self.sections[key] = pages[key][0]
            elif key in standard:
                self.metadata[standard[key]] = readable(value)[0]
            elif not (isinstance(value, Vector) and names.is_ranking(key, value)):
                name = f"other_{key}" if key in ("title", "url") else key
                self.metadata[name] = pages[key][0] if key in pages else _plain(value)

    def _repeats(self, teasers: Mapping[str, str]) -> set[str]:
        whole = _without_layout(self.text) if teasers else ""
        return {key for key in list(teasers)[:_MOST_TEASERS] if _is_within(teasers[key], whole)}

    def own_fields(self) -> Fields:
        """The metadata that says something of the result that its title and link don't."""
        known = (self.metadata.get("title"), self.metadata.get("url"))
        return {
            key: value
            for key, value in self.metadata.items()
            if key in ("title", "url") or not (value in known or names.is_ranking(key, value))
        }

    def worth_showing(self) -> list[str]:
        own = self.own_fields()
        keys = [key for key in own if key not in ("title", "url") and not names.is_furniture(key)]
        if sum(map(names.is_furniture, own)) >= _FURNITURE_OF_A_SCRAPED_PAGE:
            # These are a page's `<meta>` tags, of which there may be dozens.
            keys = list(filter(names.is_byline, keys))
        return [key for key in keys if fits_a_field(own[key])]

    def finished(self, shown: Sequence[str]) -> tuple[str, Fields]:
        """The text and metadata. What a view's fields won't display follows the text."""
        own = self.own_fields()
        displayed = {key for key in shown if fits_a_field(own.get(key))}
        said = {spelled(own[key]) for key in displayed}
        lines = []
        for key, value in own.items():
            text = spelled(value)
            if key not in displayed and not (names.is_furniture(key) and text in said):
                lines.append(f"{key}: {text}")
                said.add(text)
        sections = [*self.sections.items(), *([("Other fields", "\n".join(lines))] * bool(lines))]
        text = "\n\n".join([self.text, *(f"# {key}\n\n{text}" for key, text in sections)])
        return text, self.metadata


def _plain(value: Any) -> Any:
    """Stores take only the built-in types."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return str(value) if isinstance(value, str) else value


def fits_a_field(value: Any) -> bool:
    """A view leaves out a falsy value, and cuts a long one."""
    if isinstance(value, list):
        simple = not any(isinstance(item, (list, dict)) for item in value)
        return simple and 0 < len(", ".join(map(str, value))) <= MAX_FIELD_CHARS
    return bool(value) and len(str(value)) <= MAX_FIELD_CHARS


def shown_fields(results: Sequence[Result]) -> list[str]:
    """The keys to display. Where no result names a title, this gives them one if it can."""
    _guess_titles(results)
    keys = {key: None for result in results for key in result.worth_showing()}
    others = sorted(keys, key=lambda key: not names.is_handle(key))[:MAX_SHOWN_FIELDS]
    return [key for key in ("title", "url") if any(key in r.metadata for r in results)] + others


def _guess_titles(results: Sequence[Result]) -> None:
    """A title is a few words that each result has, and no two results share."""
    every = [result.metadata for result in results]
    if any("title" in metadata for metadata in every):
        return
    for key in every[0]:
        values = [metadata.get(key) for metadata in every]
        if (
            all(names.may_be_title(key, value) for value in values)
            and len(set(values)) == len(values)
            and ("url" in every[0] or (len(values) > 1 and all(map(names.is_prose, values))))
        ):
            for metadata in every:
                metadata["title"] = metadata[key]
            return


def _without_layout(text: str) -> str:
    return _LINK_TARGET.sub("", text).translate(_LAYOUT)


def _is_within(teaser: str, whole: str) -> bool:
    position = jumps = 0
    for piece in map(_without_layout, _CUT.split(teaser)):
        found = whole.find(piece, position)
        if found < 0:
            found, jumps = whole.find(piece), jumps + 1
        if found < 0 or jumps > _MOST_PIECES_OUT_OF_ORDER:
            return False
        position = found + len(piece)
    return True
