"""The ways in which models write the range of a reference."""

import re
import unicodedata

from sid._spans import Span

_LOOK_ALIKES = {
    "[": "【〔〖〘〚⟦⁅",
    "]": "】〕〗〙〛⟧⁆",
    "(": "「『《〈⟨«‹",
    ")": "」』》〉⟩»›",
    "-": "−…‥→⁓至到",
    ":": "∶꞉ː",
    "#": "♯",
    # These have no space after them, so as commas they would seem part of a number.
    ";": "，、،",
    "@": "†‡§",
    '"': "“”„‘’",
}


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Nd":
            folded = str(int(character))
        elif category in ("Zs", "Cf"):
            folded = " "
        elif category == "Pd":
            folded = "-"
        elif (
            0xFE50 <= code <= 0xFF5E
            and len(narrow := unicodedata.normalize("NFKC", character)) == 1
        ):
            folded = self.get(ord(narrow), narrow)
        else:
            folded = character
        if code <= 0xFFFF:
            self[code] = folded
        return folded


_FOLDING = _Folding({ord(c): plain for plain, others in _LOOK_ALIKES.items() for c in others})


def fold(text: str) -> str:
    """The text with ASCII for each variant of a digit or of punctuation, at the same offsets."""
    return text if text.isascii() else text.translate(_FOLDING)


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.ASCII | re.IGNORECASE)


def any_word(*words: str) -> str:
    return f"(?:{'|'.join(words)})(?![a-z])"


UNITS = [
    unit + plural
    for unit in ("char", "character", "offset", "range", "span", "position")
    for plural in ("", "s")
]
# A number after these is a place in the document, but makes no range of characters.
OTHER_UNITS = ("line", "lines", "start", "end")
_UP_TO = ("to", "through", "thru", "until", "till")
JOINERS = ("and", "or", "also", "at", "from", *_UP_TO)

HASH = r"(?:\\{0,4}#|%23|&#35;|&#x23;|&num;)"
UNIT = any_word(*UNITS, *OTHER_UNITS)
_JOINER = any_word(*JOINERS)
_SPACE = r"[ \t]{0,4}"
_TO = rf"(?:\\?:|%3A|\\?-{{1,2}}>?|~|\.{{2,3}}|{any_word(*_UP_TO)})"
_RANGE = rf"(-?\d+){_SPACE}{_TO}{_SPACE}#?(-?\d+)"
_GLUE = rf"""(?:[ \t,;:&+/@*_"'(\[\\-]|{_JOINER})"""

_RANGES = pattern(rf"(?<!\d){_RANGE}")
_HASHES = pattern(HASH)
_BETWEEN_RANGES = pattern(rf"""(?:{_JOINER}|{any_word(*UNITS)}|[\s#,;:&+/|@*_"'()\[\]\\.=`-])*""")
_PARTS_OF_ONE_RANGE = pattern(rf"[\s#]{{0,4}}(?:[:.]|{_TO})[\s#]{{0,4}}")
_THOUSANDS = pattern(r"(?<=\d),(?=\d{3}(?!\d))")


def next_range(id_: str) -> re.Pattern[str]:
    """What may be a range after an id or another range, whether or not it can be read."""
    another_id = rf"{id_}(?!{_SPACE}{_TO}{_SPACE}\d)"
    stuck_on = rf"(?:[a-z0-9]|[:.,+_#-]{{1,3}}(?!{another_id})(?=[a-z]?\d))"
    forms = (
        rf"{HASH}(?:{_SPACE}(?:{_RANGE}|\d))?",
        rf"{_GLUE}{{1,12}}?{HASH}[a-z]?{_SPACE}(?!{another_id})(?:{_RANGE}|\d)",
        rf"{_GLUE}{{0,12}}{UNIT}[ \t.:=#]{{0,4}}(?:{_RANGE}|\d)",
        rf"[:@/]{_RANGE}",
        rf"(?:{_GLUE}|\|){{1,12}}?#?\d+:\d+",
        # In a sentence, "5-10 days" is no range.
        rf"{_GLUE}{{1,12}}?{_RANGE}(?![\w%]|[-./]\d| ?(?:[a-z]|[^\x00-\x7f]))",
        stuck_on,
    )
    return pattern(f"(?:{'|'.join(forms)}){stuck_on}*")


def read_ranges(text: str) -> list[Span] | None:
    """The ranges of a text that holds nothing else. Otherwise, None."""
    text = _HASHES.sub("#", text)
    for spelling in (text, _THOUSANDS.sub("", text)):
        parts = _RANGES.split(spelling)
        between = parts[::3]
        if (
            len(parts) > 1
            and all(_BETWEEN_RANGES.fullmatch(part) for part in between)
            and not any(not p or _PARTS_OF_ONE_RANGE.fullmatch(p) for p in between[1:-1])
        ):
            return [(int(a), int(b)) for a, b in zip(parts[1::3], parts[2::3], strict=True)]
    return None
