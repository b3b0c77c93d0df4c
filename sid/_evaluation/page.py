"""An evaluation as HTML, in the colours of the notebook or page around it."""

from collections.abc import Sequence
from html import escape
from importlib import resources

from sid._checks import well_formed
from sid._evaluation.model import Miss, NotRetrieved, Score
from sid._evaluation.plot import plot

# Without the last two, a notebook would typeset what stands between dollar signs.
_CLASSES = "sid-evaluation tex2jax_ignore mathjax_ignore"


def whole(body: str) -> str:
    return (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="color-scheme" content="light dark"><title>Evaluation</title>'
        f'<body style="max-width:46rem;margin:1.5rem auto;padding:0 1rem">{body}</body></html>'
    )


def fragment(
    scores: Sequence[Score],
    rows: Sequence[Sequence[str]],
    notes: Sequence[str],
    not_retrieved: Sequence[NotRetrieved],
    most_misses: int | None,
) -> str:
    style = resources.files("sid._evaluation").joinpath("page.css").read_text(encoding="utf-8")
    headings, *body = rows
    lists = [
        _list(
            f"Misses of {score.name}",
            list(map(_miss, score.misses[:most_misses])),
            len(score.misses),
        )
        for score in scores
    ]
    apart = list(map(_not_retrieved, not_retrieved[:most_misses]))
    return well_formed(
        f'<div class="{_CLASSES}"><style>{style}</style>{plot(scores, headings[1])}'
        f"<table><thead>{_row(headings, 'th')}</thead>"
        f"<tbody>{''.join(_row(cells, 'td') for cells in body)}</tbody></table>"
        f"<p>{'<br>'.join(map(escape, notes))}</p>"
        f"{''.join(lists)}{_list('Not retrieved', apart, len(not_retrieved))}</div>"
    )


def _row(cells: Sequence[str], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"


def _list(title: str, items: Sequence[str], total: int) -> str:
    if not total:
        return ""
    rest = total - len(items)
    more = f"<p>The page that save() writes has {rest:,} more.</p>" if rest else ""
    summary = f"<summary>{escape(title)} ({total:,})</summary>"
    return f"<details>{summary}{''.join(items)}{more}</details>"


def _miss(miss: Miss) -> str:
    return _item(miss.query, _texts("Lost", miss.lost) + _texts("Sent", [miss.view]))


def _not_retrieved(answer: NotRetrieved) -> str:
    return _item(answer.query, _texts("In no hit", answer.alternatives))


def _item(query: str, body: str) -> str:
    return f'<details><summary dir="auto">{escape(query)}</summary>{body}</details>'


def _texts(label: str, texts: Sequence[str]) -> str:
    return f"<p>{label}:</p>" + "".join(f'<pre dir="auto">{escape(text)}</pre>' for text in texts)
