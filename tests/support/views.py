"""Whole views, written out by hand, for tests that need no search."""

import html


def view_of(text, id_="004218"):
    return f'<doc id="{id_}" doc_length={len(text)}>\n{html.escape(text, quote=False)}\n</doc>'
