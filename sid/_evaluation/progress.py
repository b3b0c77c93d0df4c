"""A progress bar of one line, for a terminal or a notebook."""

import contextlib
import math
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

_T = TypeVar("_T")
_WIDTH = 30
_SECONDS_BETWEEN = 0.1


@contextlib.contextmanager
def counted(label: str, items: Sequence[_T], is_wanted: bool | None) -> Iterator[Iterator[_T]]:
    """The items, with a bar that is wiped at the end. By default, only if someone is watching."""
    # A notebook sets what goes to stderr on red.
    in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
    stream = sys.stdout if in_notebook else sys.stderr
    if is_wanted is None:
        is_wanted = in_notebook or (stream is not None and stream.isatty())
    if not is_wanted:
        yield iter(items)
        return

    def line(done: int) -> str:
        return f"{label} [{'#' * (_WIDTH * done // len(items)):.<{_WIDTH}}] {done}/{len(items)}"

    def each() -> Iterator[_T]:
        drawn = -math.inf
        for done, item in enumerate(items):
            if time.monotonic() - drawn >= _SECONDS_BETWEEN:
                print(f"\r{line(done)}", end="", file=stream, flush=True)
                drawn = time.monotonic()
            yield item

    try:
        yield each()
    finally:
        print(f"\r{' ' * len(line(len(items)))}\r", end="", file=stream, flush=True)
