"""Which hits are one document."""

import math
import uuid

import numpy as np
import pytest

import sid
from examples.scripted import references

UNIT = [math.sqrt(1 / 64) * (-1) ** n for n in range(64)]


def documents_among(*metadata, **options):
    hits = [sid.Hit("The same text.", own) for own in metadata]
    return len(references(sid.Conversation(**options).show("text", hits)))


@pytest.mark.parametrize(
    ("key", "values"),
    [
        *((key, ["a", "b"]) for key in ("url", "customer", "title", "id", "doc_id", "rank")),
        ("page", [0, 1]),
        ("credit_score", [600, 700]),
        ("document_id", [1, 2]),
        ("doc_id", [str(uuid.UUID(int=n)) for n in range(2)]),
        ("prices", [[0.5] * 100, [1.5] * 100]),
        ("owner", [{"name": "a"}, {"name": "b"}]),
    ],
)
def test_what_tells_two_documents_apart(key, values):
    assert documents_among(*({key: value} for value in values)) == 2


@pytest.mark.parametrize(
    ("key", "values"),
    [
        *(
            (key, [0.1, np.float32(0.2)])
            for key in ("score", "_distance", "@search.rerankerScore", "cohere_score")
        ),
        *((key, [0, 1]) for key in ("rank", "start_index", "end_char_idx", "id", "pk")),
        *(
            (key, [str(uuid.UUID(int=n)) for n in range(2)])
            for key in ("_id", "node_id", "ref_doc_id")
        ),
        ("ingested_at", ["2024-01-01", "2024-01-02"]),
        ("embedding", [[0.1] * 8, np.zeros(8)]),
        ("vector", [{"default": [0.1] * 8}, {"default": [0.2] * 8}]),
        ("values", [UNIT, UNIT[::-1]]),
        ("author", [None, float("nan")]),
    ],
)
def test_what_changes_with_each_query_or_ingestion(key, values):
    assert documents_among(*({"source": "a.md", key: value} for value in values)) == 1


def test_the_order_of_keys_plays_no_part():
    first = {"a": 1, "b": {"c": 2, "d": {3, 4}}}
    assert documents_among(first, {"b": {"d": {4, 3}, "c": 2}, "a": 1}) == 1


def test_a_field_that_was_asked_for_counts():
    assert documents_among({"rank": 1}, {"rank": 2}, display_fields=["rank"]) == 2
