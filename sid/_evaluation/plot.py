"""Answers kept against tokens, as SVG whose ink is the colour of the text around it."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from sid._evaluation.model import Score
from sid._evaluation.settings import PLAIN_HITS
from sid._evaluation.table import percent

_WIDTH, _HEIGHT = 720, 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 700, 26, 354
_LINE_HEIGHT, _CHAR_WIDTH, _LONGEST_LABEL = 14, 6.6, 32
# Each can be read on white and on black.
_COLOURS = ("#2f81f7", "#d9730d", "#1f9d6b", "#b062e0", "#e0527a", "#149eb3")
_GREY = "#868e96"
_TOKENS = "Tokens for a search"

_Box = tuple[float, float, float, float]


class _Point(NamedTuple):
    x: float
    y: float
    score: Score


def plot(scores: Sequence[Score], kept: str) -> str:
    """`kept` names the share. With no answers, there are bars of tokens instead."""
    if scores[0].kept is None:
        return _svg(_TOKENS, 22 * len(scores) + 26, _bars(scores))
    return _svg(f"{kept} against tokens", _HEIGHT, _curves(scores, kept))


def _svg(title: str, height: int, parts: Iterator[str]) -> str:
    return (
        f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{title}" '
        f'font-size="12" fill="currentColor">{"".join(parts)}</svg>'
    )


def _bars(scores: Sequence[Score]) -> Iterator[str]:
    left, most = 230, max(score.tokens for score in scores) or 1
    yield _text(left, 14, _TOKENS, "start")
    for row, score in enumerate(scores):
        y, width = 24 + 22 * row, (_RIGHT - left - 50) * score.tokens / most
        colour = _GREY if score.setting.plain else _COLOURS[0]
        yield _text(left - 8, y + 12, _label(score), "end")
        yield f'<rect x="{left}" y="{y}" width="{width:.1f}" height="15" fill="{colour}"/>'
        yield _text(left + width + 6, y + 12, f"{score.tokens:,.0f}", "start")


def _curves(scores: Sequence[Score], kept: str) -> Iterator[str]:
    most = max(1, *(score.tokens for score in scores))
    token_step = _step(most)
    most = math.ceil(most / token_step) * token_step
    most_lost = max(5, *(100 - 100 * (score.kept or 0) for score in scores))
    lost_step = _step(most_lost)
    most_lost = math.ceil(most_lost / lost_step) * lost_step

    def x_of(tokens: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * tokens / most

    def y_of(lost: float) -> float:
        return _TOP + (_BOTTOM - _TOP) * lost / most_lost

    for tokens in range(0, most + 1, token_step):
        yield _rule(f"M{x_of(tokens):.1f} {_TOP}V{_BOTTOM}")
        yield _text(x_of(tokens), _BOTTOM + 18, f"{tokens:,}", "middle")
    for lost in range(0, most_lost + 1, lost_step):
        yield _rule(f"M{_LEFT} {y_of(lost):.1f}H{_RIGHT}")
        yield _text(_LEFT - 8, y_of(lost) + 4, f"{100 - lost}%", "end")
    yield _text((_LEFT + _RIGHT) / 2, _HEIGHT - 6, _TOKENS, "middle")
    yield f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2, 12, kept, "middle")}</g>'
    yield from _series([_Point(x_of(s.tokens), y_of(100 - 100 * (s.kept or 0)), s) for s in scores])


def _step(extent: float) -> int:
    """A round number that divides an axis into six parts at most."""
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    return int(next(step for step in steps if extent <= 6 * step))


def _series(points: Sequence[_Point]) -> Iterator[str]:
    """Settings whose names differ only in their numbers are joined by a line."""
    families: dict[str, list[_Point]] = {}
    for point in points:
        name = PLAIN_HITS if point.score.setting.plain else re.sub(r"[\d.]+", "0", point.score.name)
        families.setdefault(name, []).append(point)
    taken: list[_Box] = [(x - 4, y - 4, x + 4, y + 4) for x, y, _ in points]
    colours, lines, marks = itertools.cycle(_COLOURS), [], []
    for name, family in families.items():
        colour = _GREY if name == PLAIN_HITS else next(colours)
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in sorted(point[:2] for point in family))
        lines.append(f'<polyline points="{path}" fill="none" stroke="{colour}" opacity=".55"/>')
        radius = 3.5 if len(family) > 1 else 5
        own = "".join(_dot(point, radius) + _beside(point, taken) for point in family)
        marks.append(f'<g fill="{colour}">{own}</g>')
    # The first settings are drawn last, on top.
    yield from (*lines, *reversed(marks))


def _dot(point: _Point, radius: float) -> str:
    x, y, score = point
    tip = escape(f"{score.name}: {percent(score.kept or 0)}, {score.tokens:,.0f} tokens")
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}"><title>{tip}</title></circle>'


def _beside(point: _Point, taken: list[_Box]) -> str:
    """The point's label in the first free place near it, or nothing if there is none."""
    label = _label(point.score)
    width = _CHAR_WIDTH * len(label)
    for down, is_left in itertools.product((0, -_LINE_HEIGHT - 2, -7, 12, -28), (False, True)):
        left, top = point.x - 7 - width if is_left else point.x + 7, point.y + down + 1
        box = (left, top, left + width, top + _LINE_HEIGHT)
        is_inside = left > _LEFT and box[2] < _WIDTH and top > 0 and box[3] < _BOTTOM + 4
        if is_inside and not any(_overlap(box, other) for other in taken):
            taken.append(box)
            return _text(
                box[2] if is_left else left, top + 11, label, "end" if is_left else "start"
            )
    return ""


def _overlap(a: _Box, b: _Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _label(score: Score) -> str:
    name = score.name
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"


def _rule(path: str) -> str:
    return f'<path d="{path}" stroke="currentColor" opacity=".12"/>'


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
