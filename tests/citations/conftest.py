import pytest
from support.corpus import TEXTS

import sid
from sid._citations import Source, resolve_citations


@pytest.fixture(scope="session")
def cite():
    """Two documents. Of 004218, only 10:90 and 120:480 were shown; of 731950, all."""
    refunds, shipping = TEXTS["refunds"] * 40, TEXTS["shipping"][:60]
    about = {"title": "Refunds", "url": "https://a.example/refunds", "page": 3}
    sources = {
        "004218": Source("refunds", refunds, about, [(10, 90), (120, 480)], [(120, 480)]),
        "731950": Source("shipping", shipping, {"source": "/srv/a/shipping.md"}, [(0, 60)], []),
    }

    def look_up(ids):
        return {id_: sources[id_] for id_ in ids if id_ in sources}

    return lambda answer: resolve_citations(answer, look_up, sid.IdStream())
