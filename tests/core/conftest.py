import pytest

import sid

WORDS = " ".join(f"w{i}" for i in range(120))


@pytest.fixture
def cache():
    """Holds the document `doc`, of 489 characters."""
    cache = sid.DocumentCache()
    cache.add_document("doc", {"title": "T", "content": WORDS})
    return cache


@pytest.fixture
def id_(cache):
    return cache.to_model_facing_id("doc")
