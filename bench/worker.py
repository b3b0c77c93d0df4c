"""Does jobs from standard input with whichever `sid` is installed, through the public API."""

import json
import sys
import time
from typing import Any

import sid
from sid.document_cache import bm25_snippet_with_stride
from sid.id_stream import IdStream


def is_ours() -> bool:
    return hasattr(sid, "Passages")


def windows(text: str, calls: list[list[Any]]) -> list[tuple[int, int]]:
    return [bm25_snippet_with_stride(query, text, *rest) for query, *rest in calls]


def session(documents: list[dict], settings: list[str], steps: list[list[Any]]) -> list[Any]:
    """What each step gives. Ids are replaced, as the two packages mint different ones."""
    forks = [sid.DocumentCache(*settings)]
    forks[0].model_facing_id_stream = IdStream(length=24)
    ids = [forks[0].add_document(str(i), document) for i, document in enumerate(documents)]
    results = []
    for action, fork, number, arguments in steps:
        cache, data_id = forks[fork % len(forks)], str(number)
        try:
            if action == "fork":
                forks += cache.fork(*arguments)
                continue
            if action == "snippet":
                view = cache.apply_snippet(data_id, "content", *arguments)
            elif action == "read":
                view = cache.get_single_span_document_view(data_id, "content", tuple(arguments))
            else:
                view = cache.get_single_span_document_view(data_id, display_fields=arguments)
        except sid.InvalidCharacterRange as error:
            results.append(str(error))
            continue
        cache.update_seen(view)
        rendered = view.render_xml() + sid.render_markdown_table([view, view])
        spans = [view.snippet_display_spans, getattr(view, "snippet_seen_spans", None)]
        results.append([rendered.replace(ids[number], "ID"), spans, cache.seen_ledger[data_id]])
    return results


def time_windows(texts: list[str], queries: list[str], language: str) -> float:
    start = time.perf_counter()
    for query, text in zip(queries, texts, strict=True):
        bm25_snippet_with_stride(query, text, 50, 10, language)
    return (time.perf_counter() - start) / len(texts)


def time_searches(texts: list[list[str]], queries: list[str], language: str) -> float:
    """The default `Passages`, which detects languages, or else a window for each hit."""
    selector = sid.Passages() if is_ours() else None
    start = time.perf_counter()
    for query, hits in zip(queries, texts, strict=True):
        if selector:
            selector.select(query, hits)
        else:
            for hit in hits:
                bm25_snippet_with_stride(query, hit, 50, 10, language)
    return (time.perf_counter() - start) / len(texts)


def time_new_hits(texts: list[str], queries: list[str], language: str) -> float:
    return _time_whole_path(sid.DocumentCache(language), texts, queries)


def time_revisits(texts: list[str], queries: list[str], language: str) -> float:
    cache = sid.DocumentCache(language)
    for earlier in ("first question", "second question"):
        _time_whole_path(cache, texts, [earlier] * len(texts))
    return _time_whole_path(cache, texts, queries)


def _time_whole_path(cache: sid.DocumentCache, texts: list[str], queries: list[str]) -> float:
    start = time.perf_counter()
    for number, (query, text) in enumerate(zip(queries, texts, strict=True)):
        data_id = str(number)
        cache.add_document(data_id, {"title": "A title", "content": text})
        view = cache.apply_snippet(data_id, "content", query)
        view.render_xml()
        cache.update_seen(view)
    return (time.perf_counter() - start) / len(texts)


if __name__ == "__main__":
    for line in sys.stdin:
        job, options = json.loads(line)
        print(json.dumps(globals()[job](**options)), flush=True)
