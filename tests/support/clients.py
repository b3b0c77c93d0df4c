"""Each framework's real clients, connected to a scripted `Provider`, and a prompt to send them.

Clients with a public address use a mock transport. The others call the provider on loopback.
"""

import httpx
import httpx2
from langchain_anthropic import ChatAnthropic
from langchain_aws import ChatBedrock, ChatBedrockConverse
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_ollama import ChatOllama
from langchain_openai import AzureChatOpenAI, ChatOpenAI
from llama_index.llms.anthropic import Anthropic
from llama_index.llms.bedrock_converse import BedrockConverse
from llama_index.llms.google_genai import GoogleGenAI
from llama_index.llms.ollama import Ollama
from llama_index.llms.openai import OpenAI, OpenAIResponses

from support.corpus import TEXTS
from support.views import view_of

VIEW = view_of(TEXTS["refunds"])
OPENROUTER = "https://openrouter.ai/api/v1"
EDITS = {"context_management": {"edits": [{"type": "clear_tool_uses_20250919"}]}}
# Settings of servers that speak OpenAI's protocol, which its clients send in `extra_body`.
TRIMMING_BODIES = [
    {"truncation": "auto"},
    {"transforms": ["middle-out"]},
    {"plugins": [{"id": "web"}, {"id": "context-compression"}]},
    {"truncate_prompt_tokens": -1},
    {"options": {"num_ctx": 2048}},
]
_CLAUDE = "claude-sonnet-4-5"
_BEDROCK_CLAUDE = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
_AWS = {"region_name": "us-east-1", "aws_access_key_id": "none", "aws_secret_access_key": "none"}


class LangChain:
    def __init__(self, provider):
        self.provider = provider

    def transports(self):
        http = self.provider.on(httpx2)
        return {"http_client": http.client(), "http_async_client": http.async_client()}

    def openai(self, **settings):
        return ChatOpenAI(model="gpt-4o", api_key="none", **self.transports(), **settings)

    def responses(self, **settings):
        return self.openai(use_responses_api=True, **settings)

    def azure(self):
        address = {"azure_endpoint": "https://example.openai.azure.com", "api_version": "1"}
        return AzureChatOpenAI(model="gpt-4o", api_key="none", **address, **self.transports())

    def anthropic(self, **settings):
        options = {"base_url": self.provider.url, "betas": ["context-management-2025-06-27"]}
        return ChatAnthropic(model=_CLAUDE, api_key="none", max_tokens=9, **options, **settings)

    def ollama(self, **settings):
        return ChatOllama(model="m", base_url=self.provider.url, **settings)

    def bedrock(self, kind=ChatBedrockConverse, **settings):
        return kind(model=_BEDROCK_CLAUDE, endpoint_url=self.provider.url, **_AWS, **settings)

    def bedrock_invoke(self, **settings):
        return self.bedrock(ChatBedrock, **settings)

    def gemini(self):
        address = {"base_url": self.provider.url, "vertexai": False}
        return ChatGoogleGenerativeAI(model="gemini-2.5-flash", api_key="none", **address)


class LlamaIndex:
    def __init__(self, provider):
        self.provider = provider

    def openai(self, kind=OpenAI, **settings):
        http = self.provider.on(httpx)
        transports = {"http_client": http.client(), "async_http_client": http.async_client()}
        return kind("gpt-4o", api_key="none", **transports, **settings)

    def responses(self, **settings):
        return self.openai(OpenAIResponses, **settings)

    def anthropic(self, **settings):
        # For older models it sends a `temperature`, which newer Anthropic SDKs refuse.
        return Anthropic("claude-opus-4-7", api_key="none", base_url=self.provider.url, **settings)

    def ollama(self):
        return Ollama("m", base_url=self.provider.url, context_window=100_000)

    def bedrock(self, **settings):
        return BedrockConverse(_BEDROCK_CLAUDE, endpoint_url=self.provider.url, **_AWS, **settings)

    def gemini(self):
        # Given both sizes, it does not ask the server for them.
        sizes = {"max_tokens": 9, "context_window": 100_000}
        address = {"http_options": {"base_url": self.provider.url}}
        return GoogleGenAI("gemini-2.5-flash", api_key="none", **sizes, **address)
