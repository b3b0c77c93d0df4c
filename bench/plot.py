"""Draws evidence kept against tokens on the hard sets, over a range of budgets."""

from pathlib import Path

from matplotlib.figure import Figure

import sid
from bench import corpus
from bench.measure import count_tokens, in_agent, in_chain, score

BLUE, ORANGE = "#0b6bcb", "#c2571a"
CURVES = {
    "Passages(budget)": (BLUE, [sid.Passages(n) for n in (150, 300, 480, 700, 1000, 1500)]),
    "Windows(size)": (ORANGE, [sid.Windows(n) for n in (25, 50, 100, 200, 300, 450)]),
}
DEFAULTS = {"Default in an agent": ("^", in_agent), "Default in a chain": ("o", in_chain)}


def draw(data: Path) -> Figure:
    figure = Figure(figsize=(11, 6.2), layout="constrained")
    sets = corpus.hard_sets(data, "long")
    for (name, searches), axes in zip(sets.items(), figure.subplots(2, 3).flat, strict=True):
        for label, (colour, selectors) in CURVES.items():
            kept, _, tokens = zip(*(score(searches, in_chain, s) for s in selectors), strict=True)
            axes.plot(tokens, kept, ".-", color=colour, label=label)
        for label, (shape, show) in DEFAULTS.items():
            kept, _, tokens = score(searches, show)
            axes.plot(tokens, kept, shape, color=BLUE, label=label, markersize=9)
        plain = sum(count_tokens(search.plain_hits) for search in searches) / len(searches)
        axes.plot(plain, 100, "s", color="#444", label="Plain hits")
        axes.set(title=name, xlim=0, ylim=(0, 104))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    figure.supxlabel("Tokens for each search")
    figure.supylabel("Evidence kept (%)")
    figure.axes[0].legend(loc="lower right", frameon=False)
    return figure


if __name__ == "__main__":
    parser = corpus.arguments(__doc__)
    parser.add_argument("--out", default="docs/evidence.png")
    options = parser.parse_args()
    draw(options.data).savefig(options.out, dpi=110)
