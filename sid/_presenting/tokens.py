"""Counts tokens without a tokenizer."""

import functools
import re

# In characters, as `most_tokens` counts.
LONGEST_TOKEN = 8
_COMMON = frozenset(
    [
        "a",
        "about",
        "after",
        "all",
        "also",
        "an",
        "and",
        "any",
        "are",
        "as",
        "at",
        "be",
        "because",
        "been",
        "before",
        "between",
        "both",
        "but",
        "by",
        "can",
        "could",
        "did",
        "do",
        "doc",
        "does",
        "during",
        "each",
        "first",
        "for",
        "from",
        "had",
        "has",
        "have",
        "he",
        "her",
        "his",
        "how",
        "i",
        "id",
        "if",
        "in",
        "into",
        "is",
        "it",
        "its",
        "length",
        "many",
        "may",
        "more",
        "most",
        "must",
        "new",
        "no",
        "not",
        "of",
        "on",
        "one",
        "only",
        "or",
        "other",
        "our",
        "out",
        "over",
        "same",
        "seen",
        "shall",
        "she",
        "should",
        "so",
        "some",
        "such",
        "than",
        "that",
        "the",
        "their",
        "them",
        "then",
        "there",
        "these",
        "they",
        "this",
        "those",
        "through",
        "time",
        "title",
        "to",
        "two",
        "under",
        "up",
        "use",
        "used",
        "was",
        "we",
        "were",
        "what",
        "when",
        "where",
        "which",
        "while",
        "who",
        "will",
        "with",
        "would",
        "you",
        "your",
    ]
)
_WORD = re.compile(r" ?([A-Z]?[a-z]{1,40}|[A-Z]{1,40}(?![a-z]))")
_ONE_TOKEN = re.compile(r"[0-9]{1,3}|[а-я]| {2,8}|\n\n|([-=_.*#])\1{1,3}")
_HARD_TO_SPELL = re.compile("[jkqxz]|[^aeiouy]{3}|[aeiouy]{3}")


def rough_tokens(text: str) -> int:
    """About right for English, at four bytes each."""
    return -(-len(text.encode(errors="replace")) // 4)


def most_tokens(text: str) -> int:
    """An estimate that errs on the high side, for a cap.

    No token is shorter than a byte, so it starts from the bytes, and discounts only what every
    common vocabulary packs tighter: words, digits, runs of one sign, and Cyrillic letters.
    """
    rest, singles = _ONE_TOKEN.subn("", _WORD.sub("\0", text))
    words = _WORD.findall(text)
    return sum(map(_word_tokens, words)) + singles + len(rest.encode(errors="replace")) - len(words)


@functools.lru_cache(maxsize=8192)
def _word_tokens(word: str) -> int:
    if word.isupper():
        return 1 + 3 * len(word) // 4
    if word.lower() in _COMMON:
        return 1
    return min(len(word), 1 + 2 * len(word) // 5 + len(_HARD_TO_SPELL.findall(word.lower())))
