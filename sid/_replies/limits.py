"""The sizes between which a reply becomes views. Outside them it passes through."""

from sid._errors import SidError

MIN_CHARS = 1_000
MAX_CHARS = 20_000_000
# Values of JSON, or tags of HTML.
MAX_VALUES = 200_000
MAX_DEPTH = 64
MAX_HTML_DEPTH = 1_024
MAX_ATTRIBUTES = 256
MAX_RESULTS = 1_000


class PassThrough(SidError):
    """The reply is best left as it is. The message says why."""


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise PassThrough(f"it has more than {limit:,} {what}")
