"""References in answers: reading them, checking them, and showing them to a person."""

from sid._citations.model import Citation, Marker, Note, Place, Source
from sid._citations.notes import Footnotes, footnotes
from sid._citations.resolving import resolve_citations
from sid._citations.streaming import FootnoteStream
from sid._citations.views import Given, cite_views, split_view
from sid._format.references import CITATION_PROMPT, id_mentions, read_reference

__all__ = [
    "CITATION_PROMPT",
    "Citation",
    "FootnoteStream",
    "Footnotes",
    "Given",
    "Marker",
    "Note",
    "Place",
    "Source",
    "cite_views",
    "footnotes",
    "id_mentions",
    "read_reference",
    "resolve_citations",
    "split_view",
]
