"""Short ids for a model to read and write."""

import hashlib
import math
import os
import threading
from collections.abc import Iterator
from typing import Any

from sid._checks import brief_repr, check_count, check_size
from sid._errors import IdSpaceExhausted

__all__ = ["IdSpaceExhausted", "IdStream"]

_DIGITS = "0123456789"


class IdStream:
    """Every id of a fixed length exactly once, in an order that the seed decides."""

    def __init__(self, alphabet: str = _DIGITS, length: int = 6, seed: int | None = None) -> None:
        if not alphabet or len(set(alphabet)) < len(alphabet) or {"#", ":"} & set(alphabet):
            raise ValueError(
                "an alphabet needs distinct characters, without '#' or ':'; "
                f"got {brief_repr(alphabet)}"
            )
        self.alphabet = alphabet
        self.length = check_size("length", length)
        self.space: int = len(alphabet) ** self.length
        self._minted = 0
        self._lock = threading.Lock()

        # Under `ai² + bi + c`, two places differ by `(i - j)(a(i + j) + b)`. If the base divides
        # `a` and shares no factor with `b`, that is a multiple of the space only where `i == j`.
        secret = os.urandom(16) if seed is None else str(seed).encode()
        a, b, c = (self._hashed(name + secret) for name in (b"a", b"b", b"c"))
        while math.gcd(b, len(alphabet)) > 1:
            b += 1
        self._coefficients = (a * len(alphabet) % self.space, b, c)

    @property
    def minted(self) -> int:
        return self._minted

    @property
    def remaining(self) -> int:
        return self.space - self._minted

    def mint(self) -> str:
        with self._lock:
            index = self._minted
            if index == self.space:
                raise self._exhausted()
            self._minted += 1
        return self._permuted(index)

    __next__ = mint

    def __iter__(self) -> "IdStream":
        return self

    def at(self, index: int) -> str:
        """The id at a place in the sequence, without using it up."""
        if not 0 <= index < self.space:
            raise IndexError(
                f"index {brief_repr(index)} is outside the id space of {brief_repr(self.space)}"
            )
        return self._permuted(check_count("index", index))

    __getitem__ = at

    def derived(self, key: str) -> Iterator[str]:
        """Every id, in an order that `key` alone decides: the same for any seed and process."""
        first = self._hashed(key.encode())
        for step in range(self.space):
            yield self._spell((first + step) % self.space)
        raise self._exhausted()

    def _hashed(self, key: bytes) -> int:
        digest = hashlib.shake_128(key).digest(self.space.bit_length() // 8 + 6)
        return int.from_bytes(digest, "big") % self.space

    def _permuted(self, index: int) -> str:
        a, b, c = self._coefficients
        return self._spell(((a * index + b) * index + c) % self.space)

    def _spell(self, number: int) -> str:
        if self.alphabet == _DIGITS:
            return str(number).zfill(self.length)
        characters = []
        for _ in range(self.length):
            number, digit = divmod(number, len(self.alphabet))
            characters.append(self.alphabet[digit])
        return "".join(reversed(characters))

    def _exhausted(self) -> IdSpaceExhausted:
        return IdSpaceExhausted(f"all {self.space} ids are in use; use a stream of longer ids")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    def __repr__(self) -> str:
        return f"IdStream(length={self.length}, space={self.space}, minted={self._minted})"
