"""References in answers: reading them, checking them, and showing them to a person."""

from sid._citations.model import Citation, Place, Source
from sid._citations.resolving import resolve_citations
from sid._format.references import id_mentions, read_reference

__all__ = ["Citation", "Place", "Source", "id_mentions", "read_reference", "resolve_citations"]
