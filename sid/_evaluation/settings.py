"""The ways of passing hits to a model that an evaluation compares."""

import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from sid._checks import brief_repr, check_list, check_size
from sid._evaluation.evidence import Shown
from sid._hits import Hit
from sid._presenting.presenter import Presenter
from sid._selection import Passages, Selector, WholeText, Windows

Compress = Callable[[str, Sequence[Hit]], tuple[str, Shown]]

PLAIN_HITS = "plain hits"
_CHARS_PER_WORD = 6
_BUDGETS = [25 * 2**doublings for doublings in range(12)]
_MOST_BUDGETS = 5
_LARGER_WINDOWS = (100, 200)
_FEWER_HITS = (1, 2, 3, 4, 6, 10, 20, 50)


@dataclass(frozen=True)
class Setting:
    """One way to pass a search's hits to a model.

    Args:
        selector: Which parts of the hits to show. The default is `sid.Passages()`.
        k: How many of the best hits to use. The default is all.
        max_tokens: A cap on each whole result, in place of the evaluation's.
        agent: Whether the views are those of an agent's `search`, before any `read`.
        plain: Whether the hits go whole and without markup, joined by blank lines.
        compress: Another method to compare. From a query and its hits, it gives the text for the
            model and, for each hit, the ranges of it that are in that text.
    """

    selector: Selector = field(default_factory=Passages)
    _: KW_ONLY
    k: int | None = None
    max_tokens: int | None = None
    agent: bool = False
    plain: bool = False
    compress: Compress | None = None

    def __post_init__(self) -> None:
        if self.k is not None:
            check_size("k", self.k)
        if self.compress is not None and not callable(self.compress):
            raise TypeError(f"compress must be a function, got {brief_repr(self.compress)}")
        presenter = Presenter(
            selector=self.selector, max_tokens=self.max_tokens, can_read=self.agent
        )
        has_view_options = self.agent or self.max_tokens or self.selector not in _NO_CHOICE
        if (self.plain and self.compress) or (has_view_options and (self.plain or self.compress)):
            raise TypeError("plain and compress make no views, so they go with no option but k")
        # The selector that, given to an adapter, shows the same text.
        object.__setattr__(self, "selector", WholeText() if self.plain else presenter.selector)


_NO_CHOICE = (None, Passages(), WholeText())


def named(settings: Iterable[Any] | Mapping[str, Any]) -> dict[str, Setting]:
    if isinstance(settings, Mapping):
        result = {str(name): _as_setting(setting) for name, setting in settings.items()}
    else:
        result = {}
        is_one = isinstance(settings, (Setting, Selector))
        for setting in map(_as_setting, [settings] if is_one else check_list("settings", settings)):
            name = usual = _name(setting)
            copies = 1
            while name in result:
                name = f"{usual} #{(copies := copies + 1)}"
            result[name] = setting
    if not result:
        raise ValueError("there are no settings to evaluate; leave settings out for the usual ones")
    return result


def _as_setting(setting: Any) -> Setting:
    return setting if isinstance(setting, Setting) else Setting(setting)


def _name(setting: Setting) -> str:
    if setting.compress:
        name = getattr(setting.compress, "__name__", type(setting.compress).__name__)
    else:
        name = PLAIN_HITS if setting.plain else _selector_name(setting.selector)
    options = {"k": setting.k, "max_tokens": setting.max_tokens}
    given = [f"{option}={value}" for option, value in options.items() if value]
    return ", ".join([f"{name} in an agent" if setting.agent else name, *given])


def _selector_name(selector: Selector) -> str:
    arguments: list[object] = []
    if isinstance(selector, Passages):
        arguments = [selector.budget, selector.embed is not None and "embed=..."]
    elif isinstance(selector, Windows):
        arguments = [selector.size]
    return f"{type(selector).__name__}({', '.join(map(str, filter(None, arguments)))})"


def usual_settings(searches: Sequence[Sequence[Hit]]) -> dict[str, Setting]:
    """Both defaults, and the budgets and numbers of hits that would cut hits of this size."""
    lengths = [sum(len(hit.text) for hit in hits) for hits in searches if hits]
    words = statistics.median(lengths or [0]) / _CHARS_PER_WORD
    most_hits = max(map(len, searches))
    budgets = [budget for budget in _BUDGETS if budget < words][-_MOST_BUDGETS:]
    return named(
        [
            Setting(),
            Setting(agent=True),
            *map(Passages, budgets or _BUDGETS[:1]),
            Windows(),
            *(Windows(size) for size in _LARGER_WINDOWS if size * max(most_hits, 1) < words),
            *(Setting(plain=True, k=k) for k in _FEWER_HITS if k < most_hits),
            Setting(plain=True),
        ]
    )
