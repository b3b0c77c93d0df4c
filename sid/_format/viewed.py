"""A quick look at which documents a text has views of."""

import re

_OPENING = re.compile(r'<doc id="([^"#<>]{1,100})')


def viewed_ids(text: str) -> set[str]:
    """The ids of a text's elements, whether or not they are intact."""
    return set(_OPENING.findall(text))
