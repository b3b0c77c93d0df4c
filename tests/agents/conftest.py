import pytest
from support.langchain_chat import LangGraphChat
from support.llamaindex_chat import LlamaIndexChat, ReActChat


@pytest.fixture(params=[LangGraphChat, LlamaIndexChat, ReActChat])
def new_chat(request):
    return request.param


@pytest.fixture
def chat(new_chat):
    return new_chat()
