"""One conversation, served by two processes in turn."""

import sid
from examples.scripted import read, references, search
from support.corpus import TEXTS, metadata


def alternate(here, there, place):
    """Each worker takes `(place, call, text)` and gives the result, markers and citations."""
    found, markers, _ = here(place, search("refunds ref3"), "")
    reference = references(found)[0]
    id_, (start, end) = sid.parse_rendered_model_facing_id(reference)
    assert markers == 0

    again, markers, quotes = there(place, search("refunds ref3"), reference)
    assert again == found
    assert markers == len(references(found))
    assert quotes == [["shown", TEXTS["refunds"][start:end], metadata("refunds")]]

    assert "plan ref23." in here(place, read(id_), "")[0]
    other = references(there(place, search("privacy"), "")[0])[0]
    text, _, quotes = here(place, read(other), other)
    assert "covers privacy" in text
    assert quotes[0][::2] == ["shown", metadata("privacy")]
