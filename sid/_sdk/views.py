"""What a model is shown of one document."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from sid._format import rendering
from sid._spans import Span


class DocumentView:
    """A document's id and fields, with none of its text."""

    # Set by the cache that made the view, so that another family can refuse it.
    _family_token: str | None = None

    def __init__(
        self,
        data_id: Hashable,
        model_facing_id: str,
        document: dict[str, Any],
        display_fields: Iterable[str],
    ) -> None:
        self.data_id = data_id
        self.model_facing_id = model_facing_id
        self.document = document
        self.display_fields = list(display_fields)
        self.snippet_display_spans: list[Span] = []

    def render_xml(self) -> str:
        return rendering.empty_element(self.model_facing_id, self._attributes())

    def _attributes(self, snippet_field: str | None = None) -> str:
        attributes = {}
        for field in self.display_fields:
            if field != snippet_field and field in self.document:
                attributes[field] = rendering.attribute(field, self.document[field])
        return "".join(attributes.values())

    def __repr__(self) -> str:
        return f"<DocumentView {self.model_facing_id} fields={self.display_fields}>"

    def _repr_html_(self) -> str:
        return rendering.highlighted(self.render_xml())


class DocumentViewWithSnippet(DocumentView):
    """One stretch of a document's text: some ranges displayed, the others marked as seen."""

    def __init__(
        self,
        data_id: Hashable,
        model_facing_id: str,
        document: dict[str, Any],
        snippet_field: str,
        snippet_seen_spans: list[Span],
        snippet_display_spans: list[Span],
        display_fields: Iterable[str],
    ) -> None:
        super().__init__(data_id, model_facing_id, document, display_fields)
        self.snippet_field = snippet_field
        self.snippet_seen_spans = snippet_seen_spans
        self.snippet_display_spans = snippet_display_spans

    def render_xml(self) -> str:
        reference, body = self._snippet(rendering.escape)
        length = len(self.document[self.snippet_field])
        return rendering.element(reference, length, self._attributes(self.snippet_field), body)

    def _snippet(self, quote: Callable[[str], str]) -> tuple[str, str]:
        text = self.document[self.snippet_field]
        displayed, seen = self.snippet_display_spans, self.snippet_seen_spans
        return rendering.snippet(self.model_facing_id, len(text), text, 0, displayed, seen, quote)

    def __repr__(self) -> str:
        reference, body = self._snippet(str)
        preview = body if len(body) <= 60 else f"{body[:59]}…"
        return (
            f"<DocumentViewWithSnippet {reference} shown={self.snippet_display_spans} "
            f"seen={self.snippet_seen_spans} {preview!r}>"
        )
