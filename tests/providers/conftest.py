import os

import pytest
from support.checker import markers_in
from support.clients import LangChain, LlamaIndex
from support.providers import Provider

from examples.scripted import Script


@pytest.fixture
def provider(monkeypatch):
    """No client takes an address or an account from the machine that runs the tests."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "AZURE_", "ANTHROPIC_", "AWS_", "GOOGLE_", "OLLAMA_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    # For a client that is loaded from JSON, which holds no account.
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "none")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Provider(Script()).serving() as provider:
        yield provider


@pytest.fixture
def langchain(provider):
    return LangChain(provider)


@pytest.fixture
def llamaindex(provider, monkeypatch):
    # The integration calls this `TypedDict`, which newer Anthropic SDKs have made a union of three.
    monkeypatch.setattr("llama_index.llms.anthropic.utils.MessageParam", dict)
    return LlamaIndex(provider)


@pytest.fixture
def masked(provider):
    """Whether each prompt so far arrived with markers. Any marker must be true."""
    return lambda: [count > 0 for count in markers_in(provider.script)]
