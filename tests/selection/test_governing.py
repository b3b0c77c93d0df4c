"""A passage brings what governs it, in each form that this takes."""

import textwrap

import pytest

BASIC, PREMIUM = "Postage is never reimbursed.", "Postage is reimbursed in full."
HEADINGS = {
    "markdown": "## {name} plan\n\n",
    "markdown, closed and tight": "### {name} plan ###\n",
    "setext": "{name} plan\n==========\n\n",
    "underlined": "{name} plan\n~~~~~~~~~~~~\n",
    "overlined": "************\n{name} plan\n************\n\n",
    "wikitext": "== {name} plan ==\n",
    "numbered": "{n}. {name} plan\n\n",
    "decimal": "4.{n} {name} plan\n",
    "number alone": "{n} {name} plan\n",
    "run in": "{n}. {name} Plan. ",
    "article": "Article {n}: {name} plan\n",
    "roman": "{roman}. {name} plan\n\n",
    "capitals": "{upper} PLAN\n",
    "bold": "**{name} plan**\n\n",
    "bold with a colon": "**{name} plan:**\n",
    "plain": "{name} plan\n\n",
    "with a colon": "{name} plan:\n\n",
    "html": "<h2 id='p{n}'>{name} plan</h2>\n",
    "html in capitals": "<H3>{name} plan</H3>",
    "latex": "\\section{{{name} plan}}\n",
    "question": "What does the {name} plan offer?\n",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("form", HEADINGS)
def test_a_sentence_is_under_its_own_heading(page, form, newline):
    sections = {"Basic": BASIC, "Premium": PREMIUM}
    text = "\n\n".join(
        HEADINGS[form].format(name=name, upper=name.upper(), n=n, roman="I" * n)
        + f"{page.prose(4, n)}\n\n{sentence}\n\n{page.prose(3, n + 5)}"
        for n, (name, sentence) in enumerate(sections.items(), 1)
    ).replace("\n", newline)
    assert "basic" not in str(page.brought(text, PREMIUM)[1:]).lower()
    for passages in page.views("is postage reimbursed", text):
        view = "\n".join(passages)
        for name, sentence in sections.items():
            before = view[: view.index(sentence)].lower()
            assert name.lower() in before
            assert name == max(sections, key=lambda other: before.rfind(other.lower()))


def test_a_sentence_brings_the_headings_above_its_own_and_no_others(page):
    titles = ["# Shop", "## Bicycles", "### Repairs", "## Canoes", "### Hire", "### Returns"]
    text = "\n\n".join(f"{title}\n\n{page.prose(2)}" for title in titles) + f"\n\n{BASIC}"
    assert page.brought(text, BASIC) == ["# Shop", "## Canoes", "### Returns", BASIC]


def test_a_numbered_clause_ends_the_section_before_it(page):
    text = page.around(f"7. Deposits\n\n{page.prose(2)}\n\n8. We charge for postage on any return.")
    assert "Deposits" not in str(page.brought(text, "We charge"))


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("lead_in", ["These are NOT insured:", "These are NOT insured."])
@pytest.mark.parametrize(
    "marker", ["- ", "* ", "•", "{n}. ", "{n}) ", "({letter}) ", "  {letter}. "]
)
def test_an_item_brings_its_lead_in(page, marker, lead_in, gap):
    things = [f"marks and wear on part {n} after a month of use" for n in range(20)]
    things[17] = "Harm done by lightning"
    items = [marker.format(n=i + 1, letter=chr(97 + i)) + thing for i, thing in enumerate(things)]
    for passages in page.views("lightning", page.around(gap.join([lead_in, *items]))):
        assert "lightning" in str(passages)
        assert lead_in in str(passages)


def test_lines_without_markers_bring_their_lead_in(page):
    lines = [f"Marks and wear on part {n} after a month of use" for n in range(30)]
    text = page.around("\n".join(["Insured:", *lines, "Not insured:", *lines, "Harm by lightning"]))
    assert page.brought(text, "lightning")[-2:] == ["Not insured:", "Harm by lightning"]


@pytest.mark.parametrize(
    ("outer", "inner"), [("- ", "  - "), ("{n}. ", "\t* "), ("({n}) ", "({letter}) ")]
)
def test_a_nested_item_brings_its_parent(page, outer, inner):
    lines = ["Our rules:"]
    for n, name in enumerate(["Allowed indoors", "Banned everywhere", "Allowed outdoors"], 1):
        lines.append(outer.format(n=n) + name)
        lines += [f"{inner.format(letter=c)}the thing that is called {c}{n}" for c in "abcdefgh"]
    shown = str(page.brought(page.around("\n".join(lines)), "called g2"))
    assert "Our rules" in shown
    assert "Banned everywhere" in shown
    assert "Allowed" not in shown


@pytest.mark.parametrize(
    "form",
    [
        "{q}\n{a}",
        "{q} {a}",
        "Q: {q}\nA: {a}",
        "Q. {q}\n\nA. {a}",
        "### {q}\n\n{a}",
        "**{q}**\n{a}",
        "12. {q}\n\n{a}",
        "- {q}\n  {a}",
        "<dt>{q}</dt><dd>{a}</dd>",
        "<p><b>{q}</b></p>\n<p>{a}</p>",
        "<details><summary>{q}</summary><p>{a}</p></details>",
    ],
)
def test_a_question_brings_its_answer(page, form):
    question = "May I lend my season pass to a friend?"
    answer = "Only at weekends. Ring us first, and wait for a code. It lasts two days."
    for passages in page.views(question, page.around(form.format(q=question, a=answer))):
        assert answer in "".join(passages)


def test_a_speaker_is_named(page):
    turn = f"Chair: Thank you all. {page.prose(1)} We reject the offer."
    assert "Chair:" in str(page.brought(page.around(f"Clerk: Is that all?\n{turn}"), "We reject"))


@pytest.mark.parametrize("width", [70, 10_000])
@pytest.mark.parametrize("asides", [5, 40])
def test_a_long_sentence_keeps_its_opening_and_its_negation(page, asides, width):
    aside = "whatever was said or written on any earlier day, " * asides
    sentence = f"Under this deed, {aside}the owner shall not, {aside}pay for hail on the roof."
    for passages in page.views("hail roof", page.around(textwrap.fill(sentence, width))):
        shown = " ".join(" ".join(passages).split())
        assert all(part in shown for part in ("Under this deed", "shall not", "hail"))


def test_a_sentence_that_a_page_break_cuts_is_whole(page):
    halves = "Tenants must never, in any season of the year, keep", "a ferret in the flat."
    text = page.around(f"{halves[0]}\n\n- 4 -\n\f{halves[1]}")
    for passages in page.views("ferret", text):
        assert all(half in str(passages) for half in halves)


CODE = "\n".join(f"def step_{n}(tank):\n    # Stage {n}\n    tank.fill({n})\n" for n in range(30))


@pytest.mark.parametrize("fence", ["```", "~~~", "````"])
def test_a_line_of_code_brings_its_fence_and_its_function(page, fence):
    text = page.around(f"Never run this:\n\n{fence}python\n{CODE}{fence}")
    *_, opening, function = page.brought(text, "tank.fill(21)")
    assert opening.startswith(f"Never run this:\n\n{fence}python\ndef")
    assert function.startswith("def step_21")


def test_a_chunk_may_start_inside_a_fence(page):
    text = f"# Drain it first\ntank.drain()\n```\n\n## Cleaning\n\n{page.prose(3)}\n\n{BASIC}"
    assert page.brought(text, BASIC) == ["## Cleaning", BASIC]
