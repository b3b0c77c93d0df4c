"""Short ids for a model to read and write."""

import hashlib
import os
import threading
from collections.abc import Iterator
from typing import Any

from sid._checks import check_count, check_size, echo

_DIGITS = "0123456789"


class IdSpaceExhausted(RuntimeError):
    """Every id of the given alphabet and length is in use."""


class IdStream:
    """Every id of a fixed length exactly once, in an order that the seed decides."""

    def __init__(self, alphabet: str = _DIGITS, length: int = 6, seed: int | None = None) -> None:
        if not alphabet or len(set(alphabet)) < len(alphabet) or {"#", ":"} & set(alphabet):
            raise ValueError(
                f"an alphabet needs distinct characters, without '#' or ':'; got {echo(alphabet)}"
            )
        self.alphabet = alphabet
        self.length = check_size("length", length)
        self.space: int = len(alphabet) ** self.length
        self._minted = 0
        self._lock = threading.Lock()

        # A Feistel network over the two halves of an id is a permutation for any keys.
        left_size = len(alphabet) ** (self.length // 2)
        self._half_sizes: tuple[int, int] = (left_size, self.space // left_size)
        secret = os.urandom(16) if seed is None else str(seed).encode()
        width = self._half_sizes[1].bit_length() // 4 + 1
        material = hashlib.shake_128(secret).digest(6 * width)
        self._keys = [int.from_bytes(material[i::6], "big") for i in range(6)]
        self._shift = 4 * width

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
            raise IndexError(f"index {echo(index)} is outside the id space of {echo(self.space)}")
        return self._permuted(check_count("index", index))

    __getitem__ = at

    def derived(self, key: str) -> Iterator[str]:
        """Every id, in an order that `key` alone decides: the same for any seed and process."""
        digest = hashlib.shake_128(key.encode()).digest(self.space.bit_length() // 8 + 6)
        first = int.from_bytes(digest, "big")
        for step in range(self.space):
            yield self._spell((first + step) % self.space)
        raise self._exhausted()

    def _permuted(self, index: int) -> str:
        left_size, right_size = self._half_sizes
        left, right = divmod(index, right_size)
        a, b, c, d, e, f = self._keys
        shift = self._shift
        right = (right + ((left ^ a) * b >> shift)) % right_size
        left = (left + ((right ^ c) * d >> shift)) % left_size
        right = (right + ((left ^ e) * f >> shift)) % right_size
        return self._spell(left * right_size + right)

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
