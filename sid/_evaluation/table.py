"""An evaluation's figures as cells of text."""

import math
from collections.abc import Sequence

from sid._evaluation.model import Score


def rows(scores: Sequence[Score], partial_credit: bool) -> list[list[str]]:
    """The headings, and then a row for each setting."""
    columns = {"Setting": [score.name for score in scores]}
    if scores[0].kept is not None:
        kept = "Evidence kept" if partial_credit else "Answers kept"
        columns[kept] = [percent(score.kept or 0) for score in scores]
        columns["Misses"] = [f"{len(score.misses):,}" for score in scores]
    columns["Tokens"] = [f"{score.tokens:,.0f}" for score in scores]
    columns["Times fewer"] = [f"{s.times_fewer:.2f}" if s.times_fewer else "-" for s in scores]
    columns["Time (ms)"] = [f"{score.milliseconds:,.2f}" for score in scores]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def percent(share: float) -> str:
    """Rounded down, so that 100.0% means that nothing was lost."""
    return f"{math.floor(round(share * 1000, 9)) / 10:.1f}%"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, others)]) for name, *cells in rows]
