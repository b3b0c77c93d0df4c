"""Draws answers kept against tokens, over a range of budgets."""

from pathlib import Path

from matplotlib.figure import Figure

import sid
from bench import corpus
from bench.evidence import one_shot
from bench.fts5 import Fts5
from bench.measure import Score

REPLAYS = ("squad-dev long", "squad-dev dense", "doc2dial long")
CURVES = {
    "Passages": ("#0b6bcb", [sid.Passages(n) for n in (100, 150, 250, 400, 600, 1000, 1500, 3000)]),
    "Windows": ("#c2571a", [sid.Windows(n) for n in (20, 35, 50, 80, 120, 200, 300, 450)]),
}
POINTS = {"Passages, default": ("#0b6bcb", "o", None), "SQLite FTS5": ("#2e7d4f", "^", Fts5())}


def draw(data: Path) -> Figure:
    replays = corpus.replays(data)
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for name, axes in zip(REPLAYS, figure.subplots(1, len(REPLAYS), sharey=True), strict=True):
        for label, (colour, selectors) in CURVES.items():
            scores = [Score.of(one_shot(replays[name], selector)) for selector in selectors]
            kept, _, tokens = zip(*scores, strict=True)
            axes.plot(tokens, kept, ".-", color=colour, label=label)
        for label, (colour, shape, selector) in POINTS.items():
            kept, saving, tokens = Score.of(one_shot(replays[name], selector))
            axes.plot(tokens, kept, shape, color=colour, label=label, markersize=9)
        axes.plot(tokens * saving, 100, "s", color="#444", label="Plain hits")
        axes.set(title=name, xlabel="Tokens for each search", xlim=0, ylim=(0, 104))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.axes[0].set_ylabel("Answers kept (%)")
    figure.axes[0].legend(loc="lower right", frameon=False)
    return figure


if __name__ == "__main__":
    parser = corpus.arguments(__doc__)
    parser.add_argument("--out", default="docs/evidence.png")
    options = parser.parse_args()
    draw(options.data).savefig(options.out, dpi=130)
