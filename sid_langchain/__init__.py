"""`sid` for LangChain and LangGraph."""

from sid.adapters import require

require("langchain", "langchain_core", "langchain", "langgraph")

from sid_langchain._citations import annotate, citations  # noqa: E402
from sid_langchain._graph_store import GraphStore  # noqa: E402
from sid_langchain._masking import mask_seen  # noqa: E402
from sid_langchain._middleware import SidMiddleware  # noqa: E402
from sid_langchain._model import with_masking  # noqa: E402
from sid_langchain._retrievers import SidCompressor, SidRetriever  # noqa: E402
from sid_langchain._tokens import MaskedTokenCounter  # noqa: E402

__all__ = [
    "GraphStore",
    "MaskedTokenCounter",
    "SidCompressor",
    "SidMiddleware",
    "SidRetriever",
    "annotate",
    "citations",
    "mask_seen",
    "with_masking",
]
