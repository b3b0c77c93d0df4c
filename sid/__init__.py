"""Search results as compact `<doc>` views: short ids, the passages that matter, no repeats."""

from typing import TYPE_CHECKING, Any

from sid._citations import CITATION_PROMPT, Citation, Footnotes, FootnoteStream, footnotes
from sid._conversation.conversation import Conversation
from sid._errors import InvalidCharacterRange, SidError, StoreError, ToolCallError
from sid._evaluation import Evaluation, Question, Setting, aevaluate, evaluate
from sid._format.masking import mask_repeats
from sid._format.ranges import RangeMode, parse_rendered_model_facing_id
from sid._hits import Hit
from sid._report import Report, report
from sid._sdk.table import render_markdown_table
from sid._sdk.views import DocumentView, DocumentViewWithSnippet
from sid._sdk.windows import bm25_snippet_with_stride
from sid._selection.selectors import Passages, Selector, WholeText, Windows
from sid.document_cache import DocumentCache
from sid.id_stream import IdSpaceExhausted, IdStream

# `SqlStore` is left out, so that `from sid import *` works without the `sql` extra.
__all__ = [
    "CITATION_PROMPT",
    "Citation",
    "Conversation",
    "DocumentCache",
    "DocumentView",
    "DocumentViewWithSnippet",
    "Evaluation",
    "FootnoteStream",
    "Footnotes",
    "Hit",
    "IdSpaceExhausted",
    "IdStream",
    "InvalidCharacterRange",
    "Passages",
    "Question",
    "RangeMode",
    "Report",
    "Selector",
    "Setting",
    "SidError",
    "StoreError",
    "ToolCallError",
    "WholeText",
    "Windows",
    "aevaluate",
    "bm25_snippet_with_stride",
    "evaluate",
    "footnotes",
    "mask_repeats",
    "parse_rendered_model_facing_id",
    "render_markdown_table",
    "report",
]

if TYPE_CHECKING:
    from sid.stores._sql import SqlStore as SqlStore

    __version__: str
else:

    def __getattr__(name: str) -> Any:
        # Reading the package's metadata takes longer than importing all the rest.
        if name == "__version__":
            from importlib.metadata import version

            return version("sid-retrievers")
        if name != "SqlStore":
            raise AttributeError(f"module 'sid' has no attribute {name!r}")
        from sid.stores._sql import SqlStore

        return SqlStore
