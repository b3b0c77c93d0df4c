"""`evaluate`: search for each question once, then try every setting on its hits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sid._evaluation.evaluation import Evaluation
from sid._evaluation.evidence import Evidence
from sid._evaluation.model import NotRetrieved
from sid._evaluation.progress import counted
from sid._evaluation.questions import Question, as_questions
from sid._evaluation.retrieving import asearch_all, search_all
from sid._evaluation.settings import Setting, named, usual_settings
from sid._evaluation.trials import Trial, plain_text
from sid._hits import Hit
from sid._presenting.presenter import Presenter
from sid._selection import Selector
from sid._threads import in_thread

Settings = Iterable[Selector | Setting] | Mapping[str, Selector | Setting]
_LABEL = "Measuring"


def evaluate(
    retriever: Any,
    questions: Iterable[Any],
    *,
    settings: Settings | None = None,
    partial_credit: bool = False,
    display_fields: Iterable[str] | None = None,
    identity_fields: Iterable[str] | None = None,
    language: str | None = None,
    max_tokens: int | None = None,
    count_tokens: Callable[[str], int] | None = None,
    progress: bool | None = None,
) -> Evaluation:
    """Measure the answers kept, the tokens and the time of several settings, on your own data.

    Args:
        retriever: A LangChain or LlamaIndex retriever, or a function, sync or async, from a query
            to strings, `sid.Hit`s, Documents or nodes. `None` if each question has its hits.
        questions: Strings, pairs of a query and its answer, mappings or `sid.Question`s.
        settings: Selectors and `sid.Setting`s, or a mapping of them by name. By default they are
            both defaults, a range of budgets and windows, and fewer plain hits.
        partial_credit: Whether a question scores the mean share of its pieces' characters that
            is displayed. Otherwise it is kept only if every piece is displayed whole.
        display_fields: The metadata keys that the model may see. The default is the adapter's.
        identity_fields: The metadata keys that, with its text, say which document a hit is.
        language: The language of the documents. By default it is detected for each.
        max_tokens: A cap on each whole result of views, markup included.
        count_tokens: Counts a text's tokens. Without it, a token is taken to be four bytes.
        progress: Whether to draw a progress bar. By default, only in a terminal or a notebook.
    """
    presenter = Presenter(
        display_fields=display_fields,
        identity_fields=identity_fields,
        language=language,
        max_tokens=max_tokens,
        count_tokens=count_tokens,
    )
    run = _Run(questions, settings, presenter, partial_credit)
    searches = run.start(search_all(retriever, run.questions, progress))
    with counted(_LABEL, searches, progress) as each:
        for search in each:
            run.measure(*search)
    return run.evaluation()


async def aevaluate(
    retriever: Any,
    questions: Iterable[Any],
    *,
    settings: Settings | None = None,
    partial_credit: bool = False,
    progress: bool | None = None,
    **options: Any,
) -> Evaluation:
    """`evaluate`, with the same arguments. It awaits the retriever and `embed` on this loop."""
    # These two are each setting's to choose, so they are refused among the options.
    presenter = Presenter(selector=None, can_read=False, **options)
    run = _Run(questions, settings, presenter, partial_credit)
    searches = run.start(await asearch_all(retriever, run.questions, progress))
    with counted(_LABEL, searches, progress) as each:
        for search in each:
            await in_thread(run.measure, *search)
    return run.evaluation()


class _Run:
    """Checks every argument before the first search, which may be slow or paid for."""

    def __init__(
        self, questions: Any, settings: Settings | None, presenter: Presenter, partial_credit: bool
    ) -> None:
        self.questions = as_questions(questions)
        self._settings = None if settings is None else named(settings)
        self._presenter, self._partial_credit = presenter, partial_credit
        presenter.tokens_in("Does this count?")
        self._trials: list[Trial] = []
        self._not_retrieved: list[NotRetrieved] = []
        self._plain_tokens = self._judged = 0

    def start(self, found: list[Sequence[Hit]]) -> list[tuple[int, Question, Sequence[Hit]]]:
        """The arguments of each call of `measure`."""
        self._trials = [
            Trial(name, setting, self._presenter, self._partial_credit)
            for name, setting in (self._settings or usual_settings(found)).items()
        ]
        return list(zip(range(len(found)), self.questions, found, strict=True))

    def measure(self, index: int, question: Question, hits: Sequence[Hit]) -> None:
        evidence = Evidence(question._pieces, [hit.text for hit in hits])
        self._judged += evidence.is_retrieved
        self._not_retrieved += [
            NotRetrieved(index, question.query, piece) for piece in evidence.not_retrieved
        ]
        self._plain_tokens += self._presenter.tokens_in(plain_text(hits))
        for trial in self._trials:
            trial.add(index, question.query, hits, evidence)

    def evaluation(self) -> Evaluation:
        return Evaluation(
            scores=[trial.score(self._plain_tokens) for trial in self._trials],
            questions=len(self.questions),
            judged=self._judged,
            not_retrieved=self._not_retrieved,
            plain_tokens=self._plain_tokens / len(self.questions),
            partial_credit=self._partial_credit,
            tokens_are_estimates=self._presenter.count_tokens is None,
        )
