"""Models that follow a script, so that the examples, tests and benchmarks need no API key."""

from .script import Call, Script, cite, read, references, search

__all__ = ["Call", "Script", "cite", "read", "references", "search"]
