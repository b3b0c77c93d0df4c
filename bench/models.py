"""The embedding model that the benchmarks use."""

import functools
from collections.abc import Callable
from pathlib import Path


@functools.cache
def wordllama() -> Callable:
    import wordllama

    # Its package holds the whole model, but it finds the tokenizer there only when told to look.
    package = Path(wordllama.__file__).parent
    return wordllama.WordLlama.load(cache_dir=package, disable_download=True).embed
