"""The exceptions that this package raises of its own."""


class SidError(Exception):
    """The base of every exception that this package defines."""


class InvalidCharacterRange(SidError, ValueError):
    """A range is malformed, empty, or outside its document."""


class IdSpaceExhausted(SidError, RuntimeError):
    """Every id of the given alphabet and length is in use."""


class StoreError(SidError, RuntimeError):
    """Stored documents are out of reach, damaged, or in a format newer than this version."""


class ToolCallError(SidError, ValueError):
    """A model's faulty tool call. The message is for the model, and says how to fix it."""
