"""Views as the rows of a Markdown table."""

import re
from collections.abc import Iterable

from sid._checks import check_list
from sid._format.rendering import defuse_markers, display_value, unreserved
from sid._sdk.views import DocumentView, DocumentViewWithSnippet

_LINE_BREAK = re.compile(r"\r\n?|\n")
_PIPE = re.compile(r"(?<!\\)(\\*)\|")


def render_markdown_table(
    document_views: Iterable[DocumentView], display_fields: Iterable[str] | None = None
) -> str:
    """One row a view. The columns are `display_fields`, or else all that the views display."""
    views = list(document_views)
    if not views:
        return ""
    displayed = dict.fromkeys(field for view in views for field in view.display_fields)
    named = displayed if display_fields is None else check_list("display_fields", display_fields)
    snippet_fields = dict.fromkeys(
        view.snippet_field for view in views if isinstance(view, DocumentViewWithSnippet)
    )
    fields = [field for field in snippet_fields if field not in named]
    fields += [field for field in named if any(field in view.document for view in views)]
    # A field that no view displays is there because the caller asked for it.
    for_all_rows = [field for field in named if field not in displayed]

    headings = ["id", "doc_length"] if snippet_fields else ["id"]
    headings += [_in_cell(defuse_markers(unreserved(str(field)))) for field in fields]
    lines = [_line(headings), "|" + "|".join("-" * (len(name) + 2) for name in headings) + "|"]
    for view in views:
        reference, length = view.model_facing_id, ""
        cells = {
            field: defuse_markers(display_value(view.document[field]))
            for field in (*view.display_fields, *for_all_rows)
            if field in view.document
        }
        if isinstance(view, DocumentViewWithSnippet):
            reference, cells[view.snippet_field] = view._snippet(defuse_markers)
            length = str(len(view.document[view.snippet_field]))
        row = [reference, length] if snippet_fields else [reference]
        lines.append(_line(row + [_in_cell(cells.get(field, "")) for field in fields]))
    return "\n".join(lines)


def _in_cell(text: str) -> str:
    return _PIPE.sub(r"\1\1\\|", _LINE_BREAK.sub(" ", text))


def _line(cells: list[str]) -> str:
    return "| " + " | ".join(cells) + " |"
