"""Where a prompt may not reach the model whole, so that a marker could hide what it lacks."""

import functools
import logging
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from sid._checks import brief_repr

_LOG = logging.getLogger("sid")

# Providers that trim unasked, by the name in a client's class, an address or a model's prefix.
_TRIMMING_PROVIDERS = {
    "ollama": "Ollama drops the oldest messages that do not fit its context",
    "openrouter": "OpenRouter may cut the middle out of a prompt",
}
_OLLAMA_PORT = ":11434"

# Settings that ask a provider to trim, each with the test of its value.
_TRIMMING_SETTINGS: dict[str, Callable[[Any], object]] = {
    "truncation": lambda value: value and value != "disabled",
    "context_management": bool,
    "use_previous_response_id": bool,
    "truncate_prompt_tokens": bool,
    "num_ctx": bool,
    "transforms": lambda value: "middle-out" in str(value),
    "plugins": lambda value: "context-compression" in str(value),
}

# The servers behind an OpenAI client that refuse a prompt which is too long.
_KNOWN_HOSTS = re.compile(
    r"([\w-]+\.)?api\.openai\.com"
    r"|[\w-]+\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)"
    r"|[\w-]+\.api\.cognitive\.microsoft\.com"
    r"|api\.anthropic\.com"
    r"|(generativelanguage|([\w-]+-)?aiplatform)\.googleapis\.com"
    r"|bedrock-(runtime|mantle)\.[\w-]+\.(amazonaws\.com|api\.aws)"
)

_OPENAI_ADDRESSES = ("openai_api_base", "api_base", "azure_endpoint")
_ADDRESSES = (*_OPENAI_ADDRESSES, "base_url", "anthropic_api_url")
_NAMES = ("model", "model_name", "model_provider")
# Settings nest in the likes of `extra_body`. Tools and schemas, whose keys are data, do not match.
_NESTS = re.compile(r"(kwargs|body|fields|options|config|settings)$", re.IGNORECASE)
_PLAIN = frozenset({type(None), bool, int, float, str})


def should_mask(
    mask: bool | None, model: object, settings: Mapping[str, Any], model_type: type
) -> bool:
    """Whether to mask a prompt on its way to `model`. Each reason not to is logged once.

    Args:
        mask: The user's choice, which decides unless it is `None`.
        model: A framework's model, or `None` if it is hidden. Only its fields are read.
        settings: What this call passes besides the prompt.
        model_type: The framework's base class, by which to find the models inside `model`.
    """
    if mask is not None:
        if mask not in (True, False):
            raise TypeError(f"mask must be True, False or None, got {brief_repr(mask)}")
        return mask
    if model is None:
        _log_once("a runnable", "no model can be seen in it, and it may trim before it calls one")
        return False
    for each in _models(model, model_type, set()):
        found = [*_flattened(_fields(each)), *_flattened(settings)]
        if reason := next(_reasons(type(each), found), None):
            _log_once(type(each).__name__, reason)
            return False
    return True


@functools.lru_cache(maxsize=1024)
def _log_once(model: str, reason: str) -> None:
    _LOG.warning(
        "Repeats are not masked for %s: %s. If prompts arrive whole, pass mask=True.", model, reason
    )


def _fields(model: object) -> dict[str, Any]:
    """Private attributes too, where some integrations keep the client that they were given."""
    parts = ("__dict__", "__pydantic_extra__", "__pydantic_private__")
    held = (getattr(model, part) for part in parts if hasattr(type(model), part))
    return {name: value for part in held if part for name, value in part.items()}


def _models(value: object, model_type: type, visited: set[int]) -> Iterator[object]:
    """A model, and those that it wraps, routes to or falls back on."""
    if id(value) in visited:
        return
    visited.add(id(value))
    yield value
    for field in _fields(value).values():
        kind = type(field)
        for item in field.values() if kind is dict else field if kind in (list, tuple) else [field]:
            if type(item) not in _PLAIN and issubclass(type(item), model_type):
                yield from _models(item, model_type, visited)


def _flattened(settings: Mapping[str, Any], depth: int = 8) -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if value is None:
            continue
        yield name, value
        if depth and issubclass(type(value), Mapping) and _NESTS.search(str(name)):
            yield from _flattened(value, depth - 1)


def _reasons(kind: type, settings: list[tuple[str, Any]]) -> Iterator[str]:
    servers = dict(sorted(_servers(settings)))
    labels = [
        *(base.__name__ for base in kind.__mro__),
        *(re.split("[:/]", str(value))[0] for name, value in settings if name in _NAMES),
        *("ollama" if server.endswith(_OLLAMA_PORT) else server for server in servers),
    ]
    for provider, reason in _TRIMMING_PROVIDERS.items():
        if provider in " ".join(labels).lower():
            yield f"{reason} ({', '.join(servers)})" if servers else reason
    for name, value in settings:
        if name in _TRIMMING_SETTINGS and _TRIMMING_SETTINGS[name](value):
            yield f"with `{name}` set, the provider may drop part of the prompt"
    for server, speaks_openai in servers.items():
        if speaks_openai and not _KNOWN_HOSTS.fullmatch(server.removesuffix(":443")):
            yield f"the OpenAI-compatible server at {server} may trim a long prompt"


def _servers(settings: list[tuple[str, Any]]) -> Iterator[tuple[str, bool]]:
    """Each server that a model may call, and whether it does so by OpenAI's protocol."""
    for name, value in settings:
        if name in _ADDRESSES and value:
            yield _server(value), name in _OPENAI_ADDRESSES
        elif type(value) not in _PLAIN:
            packages = {base.__module__.partition(".")[0] for base in type(value).__mro__}
            # An SDK's client has the real address, which the environment may have decided.
            if not packages.isdisjoint(("openai", "anthropic")) and (url := _sdk_address(value)):
                yield _server(url), "openai" in packages


def _sdk_address(value: object) -> object:
    # A resource, such as `client.chat.completions`, has no address but its client's.
    client = value if hasattr(value, "base_url") else getattr(value, "_client", None)
    return getattr(client, "base_url", None)


def _server(url: object) -> str:
    """The host and port alone, as the rest of a URL may hold a secret."""
    text = str(url)
    return urlsplit(text if "//" in text else f"//{text}").netloc.rpartition("@")[2].lower()
