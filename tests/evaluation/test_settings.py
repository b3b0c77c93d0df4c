"""The settings that are compared, and their figures."""

import pytest
from support.corpus import TEXTS

import sid

PAGES = list(TEXTS.values())
QUESTIONS = [
    ("refunds for plan ref7", "refunds for plan ref7"),
    ("shipping for plan shi3", "shipping for plan shi3"),
    ("warranty for plan war20", "warranty for plan war20"),
    ("refunds for plan ref2", "passwords for plan pas19"),
]


class Opening:
    def select(self, query, texts, *, language="english"):
        return [[(0, 40)] for _ in texts]


def evaluate(*settings, questions=QUESTIONS, **options):
    return sid.evaluate(lambda _: PAGES, questions, settings=settings or None, **options)


def test_the_usual_settings_cover_both_defaults_budgets_windows_and_fewer_hits():
    result = evaluate()
    assert [score.name for score in result.scores] == [
        "Passages()",
        "Passages() in an agent",
        *(f"Passages({budget})" for budget in (200, 400, 800, 1600, 3200)),
        *(f"Windows({size})" for size in (50, 100, 200)),
        *(f"plain hits, k={k}" for k in (1, 2, 3, 4)),
        "plain hits",
    ]
    assert [score.kept for score in result.scores[-5:]] == [0.25, 0.5, 0.75, 0.75, 1]
    assert all(score.milliseconds > 0 for score in result.scores)


def test_the_usual_budgets_follow_the_size_of_the_hits():
    result = sid.evaluate(lambda _: [PAGES[0][:900]], ["refunds"])
    budgets = [getattr(score.setting.selector, "budget", None) for score in result.scores]
    assert list(filter(None, budgets)) == [25, 50, 100]


def test_tokens_are_those_of_the_whole_text_with_its_markup():
    result = evaluate(Opening(), questions=QUESTIONS[3:], count_tokens=len)
    ((miss,), plain) = result.misses, len("\n\n".join(PAGES))
    assert miss.view.count("</doc>") == len(PAGES)
    assert (result[0].tokens, result.plain_tokens) == (len(miss.view), plain)
    assert result[0].times_fewer == plain / len(miss.view)
    assert not result.tokens_are_estimates


def test_an_answer_in_markup_or_cut_short_is_not_kept():
    hits = [sid.Hit("x " * 18 + "ten days and the doc", {"title": "ten days"})]
    result = sid.evaluate(lambda _: hits, [("q", "ten days"), ("q", "doc")], settings=Opening())
    assert result[0].kept == 0


def test_escapes_surrogates_and_copies_lose_no_answer():
    text = 'Use <b> & [seen: "#0:5"] \ud800 here.'
    questions = [("q", '<b> & [seen: "#0:5"]'), ("q", (1, 0, len(text)))]
    settings = [sid.WholeText(), sid.Setting(plain=True, k=1)]
    result = sid.evaluate(lambda _: [text, text], questions, settings=settings)
    assert [score.kept for score in result.scores] == [1, 1]


def test_the_cap_is_for_views_and_a_setting_may_have_its_own():
    settings = [sid.WholeText(), sid.Setting(max_tokens=500), sid.Setting(plain=True, k=1)]
    capped, own, plain = evaluate(*settings, max_tokens=2000, count_tokens=len).scores
    assert 0 < own.tokens <= 500 < capped.tokens <= 2000 < plain.tokens
    assert [score.setting.max_tokens for score in (capped, own, plain)] == [2000, 500, None]


def test_the_cheapest_setting_that_keeps_enough():
    result = evaluate(*(sid.Setting(plain=True, k=k) for k in (4, 3, 2)))
    assert [result.cheapest(keep).setting.k for keep in (0, 0.5, 0.51, 0.75)] == [2, 2, 3, 3]
    assert result.cheapest(0.76) is None
    assert "keeps 95%: none of these" in str(result)
    with pytest.raises(ValueError, match="from 0 to 1"):
        result.cheapest(95)


def test_a_settings_selector_shows_the_same_in_a_chain():
    agent, plain = sid.Setting(agent=True), sid.Setting(plain=True)
    assert (agent.selector, plain.selector) == (sid.Passages().for_agent(), sid.WholeText())


def test_names():
    embed = sid.Passages(9, embed=lambda texts: [[1.0]] * len(texts))
    result = evaluate(Opening(), Opening(), embed, sid.Setting(k=2, max_tokens=99, agent=True))
    assert [score.name for score in result.scores] == [
        "Opening()",
        "Opening() #2",
        "Passages(9, embed=...)",
        "Passages() in an agent, k=2, max_tokens=99",
    ]
    assert sid.evaluate(lambda _: PAGES, ["q"], settings={"mine": Opening()})["mine"].tokens
    with pytest.raises(KeyError, match="Opening"):
        result["mine"]


def test_another_method_is_measured_by_its_own_text_and_ranges():
    def last_hit(query, hits):
        return hits[-1].text, [*([] for _ in hits[1:]), [(0, len(hits[-1].text))]]

    result = evaluate(sid.Setting(compress=last_hit), count_tokens=len)
    assert (result["last_hit"].kept, result["last_hit"].tokens) == (0.25, len(PAGES[-1]))


@pytest.mark.parametrize(
    ("reply", "error"),
    [("text", TypeError), (("text", []), TypeError), (("text", [[(0, 10**6)]]), ValueError)],
)
def test_another_methods_faulty_reply_is_refused(reply, error):
    with pytest.raises(error, match=r"compress must give|exceeds"):
        evaluate(sid.Setting(compress=lambda query, hits: reply, k=1))


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"settings": []}, ValueError, "no settings"),
        ({"settings": [sid.Passages]}, TypeError, "selector must be"),
        ({"settings": [300]}, TypeError, "selector must be"),
        ({"language": "klingon"}, ValueError, "unsupported language"),
        ({"max_tokens": 0}, ValueError, "max_tokens"),
        ({"count_tokens": str.split}, TypeError, "must give a number"),
    ],
)
def test_a_faulty_option_is_refused_before_any_search(options, error, cause):
    with pytest.raises(error, match=cause):
        sid.evaluate(pytest.fail, ["searched"], **options)


@pytest.mark.parametrize(
    "options",
    [
        {"k": 0},
        {"compress": "text"},
        {"plain": True, "agent": True},
        {"plain": True, "compress": print},
        {"compress": print, "selector": sid.Windows()},
    ],
)
def test_a_setting_that_makes_no_sense_is_refused(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        sid.Setting(**options)
