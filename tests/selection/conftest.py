import random

import pytest

import sid

_PARTS = [
    ["A gardener", "The night porter", "Her uncle", "One of the twins", "The bell ringer"],
    ["mended", "polished", "measured", "carried", "forgot"],
    ["a wicker basket", "the tall ladder", "some copper kettles", "an oak bench"],
    ["beside the duck pond,", "behind the old mill,", "under the lime trees,"],
    ["and whistled until supper.", "while sparrows quarrelled nearby.", "then wandered off."],
]


class Page:
    """Buries a passage in bland prose, and shows what is chosen of it among other hits."""

    @staticmethod
    def prose(paragraphs, seed=0):
        rng = random.Random(seed)
        return "\n\n".join(
            " ".join(" ".join(map(rng.choice, _PARTS)) for _ in range(4)) for _ in range(paragraphs)
        )

    def around(self, middle):
        return f"{self.prose(4, 1)}\n\n{middle}\n\n{self.prose(3, 2)}"

    def views(self, query, text):
        """The passages of `text`, at three ranks and under three ways of spending."""
        for selector in (sid.Passages(), sid.Passages().for_agent(), sid.Passages(200)):
            for rank in (0, 2, 4):
                hits = [self.prose(9, seed) for seed in range(10, 14)]
                hits.insert(rank, text)
                yield [text[start:end] for start, end in selector.select(query, hits)[rank]]

    @staticmethod
    def brought(text, part):
        """What is shown when no more than `part` is asked for."""
        start = text.index(part)
        pins = [[(start, start + len(part))]]
        never = (10_000, 1e-9, 0)
        # A long and empty second hit keeps the search from counting as small.
        chosen = sid._engine.best_passages("", [text, "@" * 30_000], None, never, never, pins, [])
        return [text[low:high] for low, high in chosen[0]]


@pytest.fixture
def page():
    return Page()
