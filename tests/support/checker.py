"""Judges a prompt's markers, character by character. It shares no code with `sid`."""

import html

from support.corpus import TEXTS


def count_true_markers(prompt, sources=None):
    """Fails unless each marker's text was displayed before it, and each id has one document."""
    by_length = {str(len(text)): text for text in sources or TEXTS.values()}
    whole = "\n".join(prompt)
    owners, displayed, markers = {}, set(), 0
    for element in whole.split('<doc id="')[1:]:
        head, _, body = element.partition("</doc>")[0].partition(">\n")
        reference, _, attributes = head.partition('" doc_length=')
        if (source := by_length.get(attributes.partition(" ")[0])) is None:
            continue
        id_, _, span = reference.partition("#")
        assert owners.setdefault(id_, source) == source, f"{id_} names two documents"
        offset = int(span.partition(":")[0] or 0)
        for index, part in enumerate(body.removeprefix("... " if offset else "").split("[seen: ")):
            if index:
                span, _, part = part.removeprefix('"#').partition('"]')
                start, offset = map(int, span.split(":"))
                missing = [at for at in range(start, offset) if (id_, at) not in displayed]
                assert not missing, f"false marker {id_}#{span}: offset {missing[0]} is not shown"
                markers += 1
            for at, character in enumerate(html.unescape(part), offset):
                if source[at : at + 1] == character:
                    displayed.add((id_, at))
    assert markers == whole.count("[seen: "), "a marker stands outside any view"
    return markers


def markers_in(script, sources=None):
    """The number of markers in each prompt that a scripted model received. All must be true."""
    assert script.prompts
    return [count_true_markers(prompt, sources) for prompt in script.prompts]
