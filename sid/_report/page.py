"""A report as one HTML page."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources

from sid._checks import well_formed
from sid._report.model import Coverage, DocumentFigures, Turn
from sid._spans import gaps, within

_Stretch = tuple[int, int, str]


def render_page(
    documents: Sequence[DocumentFigures], turns: Sequence[Turn], tokens_are_estimates: bool
) -> str:
    style = resources.files("sid._report").joinpath("page.css").read_text(encoding="utf-8")
    key = _key(
        shown="shown", masked="shown, then masked when it came up again", unseen="never seen"
    )
    return well_formed(
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>What the model saw</title><style>{style}</style>"
        f"<h1>What the model saw</h1>{_turns(turns, tokens_are_estimates)}"
        f"<h2>Documents</h2>{key}{''.join(map(_document, documents)) or '<p>None yet.</p>'}</html>"
    )


def _turns(turns: Sequence[Turn], tokens_are_estimates: bool) -> str:
    if not turns:
        return ""
    sent = sum(turn.sent_tokens for turn in turns)
    plain = sum(turn.plain_tokens for turn in turns)
    note = ", estimated at four bytes each" if tokens_are_estimates else ""
    widest = max(max(turn.sent_tokens, turn.plain_tokens) for turn in turns) or 1
    rows = "".join(
        f'<div class="row"><span>{escape(turn.agent)} · {turn.tool}</span>'
        f"{_bar([(0, turn.plain_tokens, 'unseen'), (0, turn.sent_tokens, 'shown')], widest)}"
        f"<span>{turn.sent_tokens:,} / {turn.plain_tokens:,}</span></div>"
        for turn in turns
    )
    return (
        f"<p>{sent:,} tokens sent in place of {plain:,}{note}.</p>"
        f"<h2>Tokens for each turn</h2>{_key(shown='sent', unseen='the plain hits')}{rows}"
    )


def _document(document: DocumentFigures) -> str:
    rows = "".join(_agent(name, document.text, own) for name, own in document.agents.items())
    heading = f"<code>{escape(document.id)}</code> {escape(document.title)}"
    return f"<section><h3>{heading}</h3>{rows}</section>"


def _agent(name: str, text: str, coverage: Coverage) -> str:
    stretches = [(*span, "unseen") for span in coverage.unseen]
    stretches += [(*span, "masked") for span in coverage.masked]
    for shown in coverage.shown:
        stretches += [(*span, "shown") for span in gaps(within(coverage.masked, *shown), *shown)]
    stretches.sort()
    seen = len(text) - sum(end - start for start, end in coverage.unseen)
    body = "".join(f'<span class="{kind}">{escape(text[a:b])}</span>' for a, b, kind in stretches)
    return (
        f'<details><summary class="row"><span>{escape(name)}</span>{_bar(stretches, len(text))}'
        f"<span>{seen / len(text):.0%} of {len(text):,}</span></summary>"
        f'<div class="text" dir="auto">{body}</div></details>'
    )


def _bar(stretches: Iterable[_Stretch], length: int) -> str:
    parts = "".join(
        f'<i class="{kind}" style="left:{start / length:.2%};width:{(end - start) / length:.2%}" '
        f'title="{start}:{end}"></i>'
        for start, end, kind in stretches
        if end > start
    )
    return f'<span class="bar">{parts}</span>'


def _key(**labels: str) -> str:
    entries = "".join(f'<i class="key {kind}"></i>{label}' for kind, label in labels.items())
    return f"<p>{entries}</p>"
