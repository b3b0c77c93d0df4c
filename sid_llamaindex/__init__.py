"""`sid` for LlamaIndex."""

from sid.adapters import require

require("llamaindex", "llama_index.core")

from sid_llamaindex._citations import acitations, citation_blocks, citations  # noqa: E402
from sid_llamaindex._llm import SidLLM  # noqa: E402
from sid_llamaindex._memory import SidMemory  # noqa: E402
from sid_llamaindex._postprocessor import SidPostprocessor  # noqa: E402
from sid_llamaindex._tools import SidToolSpec  # noqa: E402
from sid_llamaindex._traces import SidViewsEvent  # noqa: E402

__all__ = [
    "SidLLM",
    "SidMemory",
    "SidPostprocessor",
    "SidToolSpec",
    "SidViewsEvent",
    "acitations",
    "citation_blocks",
    "citations",
]
