import pytest
from llama_index.core import MockEmbedding, Settings
from llama_index.core.llms import MockLLM


@pytest.fixture(autouse=True, scope="session")
def _no_hosted_defaults():
    Settings.llm, Settings.embed_model = MockLLM(), MockEmbedding(8)
