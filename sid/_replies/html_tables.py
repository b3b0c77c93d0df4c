"""An HTML table as Markdown."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lxml.etree import _Element


class Table:
    def __init__(self, repeat: Callable[[str], str]) -> None:
        self._repeat = repeat
        self._rows: list[list[str]] = [[]]
        self._outside: list[str] = []
        # By column: the text of a cell from above, and the last row that it reaches.
        self._spanning: dict[int, tuple[str, int]] = {}

    def enter(self, element: "_Element", line: list[str]) -> None:
        if element.tag == "tr":
            self._rows.append([])
        elif element.tag in ("td", "th") and (caption := take(line)):
            self._outside.append(caption)

    def leave(self, element: "_Element", line: list[str]) -> None:
        if element.tag not in ("td", "th", "tr"):
            return
        row, number = self._rows[-1], len(self._rows)
        while (above := self._spanning.get(len(row))) and above[1] >= number:
            row.append(self._repeat(above[0]))
        if element.tag != "tr":
            text = take(line).replace("|", "\\|")
            wide, tall = (max(number_in(element, name, 1), 1) for name in ("colspan", "rowspan"))
            for column in range(wide):
                if tall > 1:
                    self._spanning[len(row)] = (text, number + tall - 1)
                row.append(self._repeat(text) if column else text)

    def lines(self) -> list[str]:
        rows = [row for row in self._rows if any(row)]
        if rows:
            width = max(map(len, rows))
            rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
        captions = [f"{caption}\n" for caption in self._outside]
        return captions + [f"| {' | '.join(row)} |" for row in rows]


def holds_data(table: "_Element") -> bool:
    """Other tables only lay out a page."""
    inside = table.iterdescendants("table", "pre", "h1", "h2", "h3")
    return next(inside, None) is None and len(table.findall(".//tr")) > 1


def take(line: list[str]) -> str:
    text = " ".join("".join(line).split())
    line.clear()
    return text


def number_in(element: "_Element", attribute: str, default: int) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default
