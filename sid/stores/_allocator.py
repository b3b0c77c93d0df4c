"""Chooses the ids of new documents, for every store."""

import contextlib
import itertools
from collections.abc import Callable, Collection, Iterator, Sequence

from sid._errors import IdSpaceExhausted

_MAX_PROBES = 512


def allocate(
    candidates: Sequence[Iterator[str]],
    taken_among: Callable[[list[str]], Collection[str]],
    first_probes: int = 1,
) -> list[str]:
    """For each new document, the first of its candidate ids that is free.

    Args:
        candidates: For each document, the ids that it may take, in order of preference.
        taken_among: Gives those of some ids that the store has given out.
        first_probes: How many ids to ask about at once for each document. More than one saves
            round trips, but uses up candidates that may not be needed.
    """
    chosen: dict[int, str] = {}
    taken: set[str] = set()
    probes = first_probes
    while waiting := [index for index in range(len(candidates)) if index not in chosen]:
        options = [_next_few(candidates[index], probes) for index in waiting]
        taken.update(taken_among([*itertools.chain.from_iterable(options)]))
        for index, ids in zip(waiting, options, strict=True):
            if free := next((id_ for id_ in ids if id_ not in taken), None):
                chosen[index] = free
                taken.add(free)
        if probes > 1:
            probes = min(4 * probes, _MAX_PROBES)
    return [chosen[index] for index in range(len(candidates))]


def _next_few(candidates: Iterator[str], count: int) -> list[str]:
    """Running out is an error only when there is not even one."""
    ids: list[str] = []
    with contextlib.suppress(IdSpaceExhausted):
        ids.extend(itertools.islice(candidates, count))
    if not ids:
        raise IdSpaceExhausted("every id of this family is in use; use a stream of longer ids")
    return ids
