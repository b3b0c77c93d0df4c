"""How near in meaning passages are to a query, by the user's embedding model."""

import asyncio
import hashlib
import inspect
import math
import threading
from array import array
from collections import OrderedDict
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

from sid._checks import brief_repr

BATCH_SIZE = 128
MAX_CACHE_BYTES = 32 * 2**20
_ENTRY_BYTES = 300
# For texts and for a query: LangChain's, then LlamaIndex's. An async twin has an `a` in front.
_METHODS = (("embed_documents", "embed_query"), ("get_text_embedding_batch", "get_query_embedding"))


class _Vector(NamedTuple):
    values: Sequence[float]
    length: float


class _Request(NamedTuple):
    """One call of the model. With no method's name, it is the model that is called."""

    method: str | None
    argument: str | list[str]


class Embedder:
    """Asks a model for the vectors that it lacks, and keeps the most recently used."""

    def __init__(self, model: Any, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self._methods = next((m for m in _METHODS if all(hasattr(model, n) for n in m)), None)
        if isinstance(model, type) or not (self._methods or callable(model)):
            raise TypeError(
                "embed must be a function from a list of texts to their vectors, a LangChain "
                f"Embeddings or a LlamaIndex BaseEmbedding, got {brief_repr(model)}"
            )
        self.model = model
        self._max_bytes = max_bytes
        self._vectors: OrderedDict[bytes, _Vector] = OrderedDict()
        self._lock = threading.Lock()
        self.nbytes = 0

    def similarities(self, query: str, texts: list[str]) -> list[float]:
        """The cosine of the query with each text, or nothing if there is nothing to compare."""
        steps, reply = self._steps(query, texts), None
        while isinstance(step := steps.send(reply), _Request):
            reply = self._function(step.method)(step.argument)
            if inspect.iscoroutine(reply):
                reply.close()
                raise TypeError("embed is an async function, so it works only in async calls")
        return step

    async def asimilarities(self, query: str, texts: list[str]) -> list[float]:
        steps, reply = self._steps(query, texts), None
        while isinstance(step := steps.send(reply), _Request):
            function = self._function(step.method)
            function = getattr(self.model, f"a{step.method}", function) if step.method else function
            if inspect.iscoroutinefunction(function):
                reply = function(step.argument)
            else:
                reply = await asyncio.to_thread(function, step.argument)
            reply = await reply if inspect.isawaitable(reply) else reply
        return step

    def _function(self, method: str | None) -> Any:
        return getattr(self.model, method) if method else self.model

    def _steps(self, query: str, texts: list[str]) -> Generator[_Request | list[float], Any, None]:
        """Yields each call to make, and is sent its reply. Then it yields the result."""
        if not texts or not query.strip():
            yield []
        for_texts, for_query = self._methods or (None, None)
        if not (target := self._recall(key := _key("query", query))):
            reply = yield _Request(for_query, query if for_query else [query])
            (target,) = _vectors([reply] if for_query else reply, 1)
            self._keep(key, target)
        cosines, missing = {}, []
        for text in dict.fromkeys(texts):
            if vector := self._recall(_key("text", text)):
                cosines[text] = _cosine(target, vector)
            else:
                missing.append(text)
        for start in range(0, len(missing), BATCH_SIZE):
            batch = missing[start : start + BATCH_SIZE]
            reply = yield _Request(for_texts, list(batch))
            for text, vector in zip(batch, _vectors(reply, len(batch)), strict=True):
                cosines[text] = _cosine(target, vector)
                self._keep(_key("text", text), vector)
        yield [cosines[text] for text in texts]

    def _recall(self, key: bytes) -> _Vector | None:
        with self._lock:
            if vector := self._vectors.get(key):
                self._vectors.move_to_end(key)
            return vector

    def _keep(self, key: bytes, vector: _Vector) -> None:
        with self._lock:
            if self._vectors.setdefault(key, vector) is vector:
                self.nbytes += _size(vector)
            while self.nbytes > self._max_bytes:
                self.nbytes -= _size(self._vectors.popitem(last=False)[1])

    def __reduce__(self) -> tuple[Any, ...]:
        return Embedder, (self.model, self._max_bytes)


def _key(role: str, text: str) -> bytes:
    """A digest, so that the cache holds on to nobody's text."""
    return hashlib.blake2b(f"{role} {text}".encode(), digest_size=16).digest()


def _size(vector: _Vector) -> int:
    return _ENTRY_BYTES + 4 * len(vector.values)


def _vectors(reply: Any, count: int) -> list[_Vector]:
    try:
        # An array hands over its numbers faster as a list than one by one.
        rows = [array("f", row.tolist() if hasattr(row, "tolist") else row) for row in reply]
    except TypeError:
        raise TypeError(
            f"embed must give a vector of numbers for each text, got {brief_repr(reply)}"
        ) from None
    if len(rows) != count:
        raise ValueError(f"embed gave {len(rows)} vectors for {count} texts")
    vectors = [_Vector(row, math.hypot(*row)) for row in rows]
    if not all(vector.values and math.isfinite(vector.length) for vector in vectors):
        raise ValueError("embed gave a vector that is empty, or holds NaN or infinity")
    return vectors


def _cosine(a: _Vector, b: _Vector) -> float:
    if len(a.values) != len(b.values):
        raise ValueError(f"embed gave vectors of {len(a.values)} and of {len(b.values)} numbers")
    if not (a.length and b.length):
        return 0.0
    # By the law of cosines, as Python 3.10 has a fast distance but no fast dot product.
    distance = math.dist(a.values, b.values)
    return (a.length**2 + b.length**2 - distance**2) / (2 * a.length * b.length)
