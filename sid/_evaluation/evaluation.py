"""The result of an evaluation: its figures, as data, as a table and as a page."""

import numbers
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sid._checks import brief_repr
from sid._evaluation import page, table
from sid._evaluation.model import Miss, NotRetrieved, Score

_USUAL_SHARE = 0.95
# A notebook stores its output, and each miss has a whole view.
_MISSES_IN_A_NOTEBOOK = 5


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What `evaluate` measured. It prints as a table, and a notebook shows a plot as well."""

    scores: list[Score]
    questions: int
    # The questions whose hits have an answer. `Score.kept` is a share of these.
    judged: int
    not_retrieved: list[NotRetrieved]
    # The mean for a search's plain hits, joined by blank lines.
    plain_tokens: float
    partial_credit: bool
    # Unless a tokenizer was given, a token is taken to be four bytes.
    tokens_are_estimates: bool

    def __getitem__(self, name: str | int) -> Score:
        """A setting's figures, by its name or its place in the table."""
        if isinstance(name, int):
            return self.scores[name]
        by_name = {score.name: score for score in self.scores}
        if name not in by_name:
            raise KeyError(f"there is no setting {brief_repr(name)}, only {list(by_name)}")
        return by_name[name]

    @property
    def misses(self) -> list[Miss]:
        """Those of every setting."""
        return [miss for score in self.scores for miss in score.misses]

    def cheapest(self, keep: float = _USUAL_SHARE) -> Score | None:
        """The setting with the fewest tokens that keeps enough, or `None` if none does.

        Args:
            keep: The least share of the retrieved answers, from 0 to 1.
        """
        if not isinstance(keep, numbers.Real) or not 0 <= keep <= 1:
            raise ValueError(f"keep must be a share from 0 to 1, like 0.95, got {brief_repr(keep)}")
        if not self.judged:
            raise ValueError("no question has an answer among its hits, so no share was measured")
        enough = [score for score in self.scores if (score.kept or 0) >= keep]
        return min(enough, key=lambda score: (score.tokens, -(score.kept or 0)), default=None)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON. Its `scores`, `misses` and `not_retrieved` are lists of flat rows."""
        figures = ("name", "kept", "tokens", "times_fewer", "milliseconds")
        return vars(self) | {
            "scores": [{name: getattr(score, name) for name in figures} for score in self.scores],
            "misses": list(map(asdict, self.misses)),
            "not_retrieved": list(map(asdict, self.not_retrieved)),
        }

    def to_html(self) -> str:
        """A whole page with every miss, no scripts and nothing to fetch."""
        return page.whole(self._html(None))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page of `to_html` to the file at `path`."""
        Path(path).write_text(self.to_html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        return self._html(_MISSES_IN_A_NOTEBOOK)

    def _html(self, most_misses: int | None) -> str:
        rows = table.rows(self.scores, self.partial_credit)
        return page.fragment(self.scores, rows, self._notes(), self.not_retrieved, most_misses)

    def __repr__(self) -> str:
        rows = table.rows(self.scores, self.partial_credit)
        return "\n".join([*table.aligned(rows), "", *self._notes()])

    def _notes(self) -> list[str]:
        apart = len({each.index for each in self.not_retrieved})
        counts = f"Questions: {self.questions:,}. With an answer among their hits: {self.judged:,}."
        notes = [counts if self.judged or apart else f"Questions: {self.questions:,}, no answers."]
        if apart:
            notes.append(f"With an answer that was not retrieved, which is no miss: {apart:,}.")
        if self.judged:
            best = self.cheapest()
            name = best.name if best else "none of these"
            notes.append(f"The cheapest setting that keeps {_USUAL_SHARE:.0%}: {name}.")
        if self.tokens_are_estimates:
            notes.append("Tokens are estimated at four bytes each; count_tokens= makes them exact.")
        return notes
