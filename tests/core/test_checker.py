"""The checker that other tests rely on can fail."""

import pytest
from support.checker import count_true_markers

SOURCE = "0123456789" * 2
SHOWN = '<doc id="1#2:8" doc_length=20>\n... 234567 ...\n</doc>'
MARKED = '<doc id="1#4:10" doc_length=20>\n... [seen: "#4:8"]89 ...\n</doc>'


def test_accepts_a_true_marker():
    assert count_true_markers([SHOWN, MARKED], [SOURCE]) == 1


@pytest.mark.parametrize(
    "prompt",
    [
        [MARKED],
        [MARKED, SHOWN],
        [SHOWN.replace("56", "XX"), MARKED],
        [SHOWN.replace('"1#', '"2#'), MARKED],
        [SHOWN, MARKED.replace("#4:8", "#4:9")],
        [SHOWN, '[seen: "#4:8"]'],
    ],
)
def test_refuses_a_false_one(prompt):
    with pytest.raises(AssertionError, match="marker"):
        count_true_markers(prompt, [SOURCE])
