"""`sid` for LangChain and LangGraph."""

from sid._extras import require

require("langchain", "langchain_core", "langchain", "langgraph")

from sid_langchain._masking import mask_seen  # noqa: E402
from sid_langchain._middleware import SidMiddleware  # noqa: E402
from sid_langchain._retrievers import SidCompressor, SidRetriever  # noqa: E402

__all__ = ["SidCompressor", "SidMiddleware", "SidRetriever", "mask_seen"]
