"""Where masking is on for LlamaIndex's real clients, judged by what they put on the wire."""

import copy
import json
import logging
import subprocess
import sys

import openai
import pytest
from llama_index.core import PromptTemplate
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import LLM, ChatMessage
from llama_index.llms.anthropic import Anthropic
from pydantic import BaseModel
from support.clients import EDITS, OPENROUTER, TRIMMING_BODIES, VIEW
from support.llamaindex_chat import retriever

from examples.scripted import read, references, search
from sid._providers import should_mask
from sid_llamaindex import SidLLM, SidMemory, SidToolSpec

TWICE = [ChatMessage(VIEW), ChatMessage("Go on.", role="assistant"), ChatMessage(VIEW)]
SEARCH = search("refunds ref3")
WHOLE = ["openai", "responses", "anthropic", "bedrock", "gemini"]


class Answer(BaseModel):
    days: int


@pytest.mark.parametrize("client", WHOLE)
def test_a_provider_that_takes_prompts_whole_is_masked(llamaindex, masked, client):
    llm = getattr(llamaindex, client)()
    SidLLM(llm).chat(TWICE)
    SidLLM(llm, mask=False).chat(TWICE)
    assert masked() == [True, False]


TRIMMING = {
    "ollama": lambda c: c.ollama(),
    "unknown server": lambda c: c.openai(api_base=c.provider.url),
    "unknown server for responses": lambda c: c.responses(api_base=c.provider.url),
    "client passed in": lambda c: c.openai(
        openai_client=openai.OpenAI(api_key="none", base_url=c.provider.url)
    ),
    "openrouter": lambda c: c.openai(api_base=OPENROUTER),
    "truncation": lambda c: c.responses(truncation="auto"),
    "anthropic edits": lambda c: c.anthropic(additional_kwargs={"extra_body": EDITS}),
    "bedrock edits": lambda c: c.bedrock(additional_kwargs={"additionalModelRequestFields": EDITS}),
}


@pytest.mark.parametrize("setup", TRIMMING)
def test_a_provider_that_may_trim_is_masked_only_on_request(llamaindex, masked, setup):
    llm = TRIMMING[setup](llamaindex)
    SidLLM(llm).chat(TWICE)
    SidLLM(llm).complete(VIEW + VIEW)
    SidLLM(SidLLM(llm)).predict(PromptTemplate(VIEW + VIEW))
    SidLLM(llm, mask=True).chat(TWICE)
    assert masked() == [False, False, False, True]


@pytest.mark.parametrize("body", TRIMMING_BODIES, ids=str)
async def test_a_setting_counts_wherever_it_is_passed(llamaindex, provider, masked, body):
    provider.script.then, passed = '{"days": 6}', {"extra_body": body}
    llm, template = SidLLM(llamaindex.openai()), PromptTemplate(VIEW + VIEW)
    SidLLM(llamaindex.openai(additional_kwargs=passed)).chat(TWICE)
    llm.chat(TWICE, **passed)
    await llm.achat_with_tools([], chat_history=TWICE, **passed)
    llm.structured_predict(Answer, template, dict(passed))
    llm.structured_predict(Answer, template, llm_kwargs=dict(passed))
    llm.as_structured_llm(Answer).chat(TWICE, **passed)
    llm.additional_kwargs = passed
    llm.chat(TWICE)
    assert masked() == [False] * 7
    assert all(body.items() <= request.items() for request in provider.requests)


@pytest.mark.parametrize("address", ["http://127.0.0.1:11434", "https://openrouter.ai/api"])
def test_ollama_and_openrouter_also_serve_anthropics_protocol(llamaindex, monkeypatch, address):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", address)
    # Only asked about, and never called.
    assert not should_mask(None, Anthropic(api_key="none"), {}, LLM)


def test_bedrocks_fields_for_one_call(llamaindex, provider, masked):
    SidLLM(llamaindex.bedrock()).chat(TWICE, additionalModelRequestFields=EDITS)
    assert masked() == [False]
    assert provider.requests[0]["additionalModelRequestFields"] == EDITS


def test_tracking_responses_still_sends_the_whole_prompt(llamaindex, provider, masked):
    llm = SidLLM(llamaindex.responses(track_previous_responses=True))
    llm.chat(TWICE)
    llm.chat(TWICE)
    assert provider.requests[-1]["previous_response_id"]
    assert masked() == [True, True]


def test_the_reason_is_logged_once(llamaindex, caplog):
    llm = llamaindex.ollama()
    with caplog.at_level(logging.INFO, "sid"):
        for _ in range(3):
            SidLLM(llm).chat(TWICE)
    (message,) = [record.getMessage() for record in caplog.records if record.name == "sid"]
    assert "Ollama drops the oldest messages" in message


@pytest.mark.filterwarnings("ignore:Inheritance class AiohttpClientSession")
@pytest.mark.parametrize("client", [*WHOLE, "ollama"])
async def test_a_read_is_whole_beside_a_search_that_is_masked(llamaindex, provider, masked, client):
    provider.script.steps.extend([SEARCH, lambda prompt: [SEARCH, read(references(prompt[-1])[0])]])
    llm = SidLLM(getattr(llamaindex, client)(), mask=True)
    agent = FunctionAgent(llm=llm, tools=SidToolSpec(retriever()).to_tool_list(), streaming=False)
    await agent.run("Q", memory=SidMemory.from_defaults())
    assert masked() == [False, False, True]
    assert sorted("[seen:" in text for text in provider.script.prompts[-1][-2:]) == [False, True]


@pytest.mark.parametrize("client", [*WHOLE, "ollama"])
def test_from_json_finds_any_provider(llamaindex, provider, monkeypatch, client):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", provider.url)
    llm = getattr(llamaindex, client)()
    for mask in (None, True, False):
        loaded = SidLLM.from_json(SidLLM(llm, mask=mask).to_json())
        assert (type(loaded.llm), loaded.mask) == (type(llm), mask)
        assert loaded.llm.to_dict() == llm.to_dict()


def test_from_json_imports_the_integration(llamaindex, masked):
    code = (
        "import sys, sid_llamaindex; sid_llamaindex.SidLLM.from_json(sys.argv[1]).complete(input())"
    )
    stored = SidLLM(llamaindex.ollama()).to_json()
    subprocess.run([sys.executable, "-c", code, stored], input=b"Hello", check=True)
    assert llamaindex.provider.script.prompts == [["Hello"]]


def test_from_json_imports_nothing_else(llamaindex):
    stored = SidLLM(llamaindex.ollama()).to_dict() | {"llm_class": "this:Ollama"}
    with pytest.raises(ValueError, match="import this first"):
        SidLLM.from_dict(stored)
    assert "this" not in sys.modules


def test_what_version_1_stored_does_not_force_masking(llamaindex, provider, masked):
    inner = llamaindex.openai(api_base=provider.url).to_dict()
    llm = SidLLM.from_json(json.dumps({"llm": inner, "mask": True, "class_name": "SidLLM"}))
    copy.copy(llm).chat(TWICE)
    assert masked() == [False]
