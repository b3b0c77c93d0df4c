"""What a result saved, for a trace."""

from typing import Any

from sid._conversation.result import Result
from sid._hits import text_of
from sid._presenting.presenter import Presenter


def savings(result: Result, presenter: Presenter, plain: str | None = None) -> dict[str, Any]:
    """`plain` is what the model would have been given. By default that is the whole hits."""
    if plain is None:
        plain = "\n\n".join(map(text_of, result.records))
    return {
        "ids": result.ids,
        "plain_tokens": presenter.tokens_in(plain),
        "sent_tokens": presenter.tokens_in(result.text),
        "tokens_are_estimates": presenter.count_tokens is None,
    }
