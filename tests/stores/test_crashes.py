import contextlib
import json
import random
import time

from support.machine import Process

import sid

DOCUMENTS = 400


def join(url):
    cache = sid.DocumentCache(store=sid.SqlStore(url), family="swarm")
    # 512 ids for 400 documents.
    cache.model_facing_id_stream = sid.IdStream("01234567", 3)
    return cache


def add_all(url, seed):
    """Prints each id as soon as it is acknowledged."""
    cache, numbers = join(url), random.Random(seed).sample(range(DOCUMENTS), DOCUMENTS)
    while numbers:
        try:
            id_ = cache.add_document(numbers[-1], {"content": f"text {numbers[-1]}"})
        except sid.StoreError:
            time.sleep(0.05)
        else:
            print(json.dumps([numbers.pop(), id_]), flush=True)


def test_four_writers_while_one_is_killed_and_the_server_crashes(database_url, request):
    with contextlib.ExitStack() as stack:
        writers = [stack.enter_context(Process("stores.test_crashes", "add_all")) for _ in range(4)]
        for seed, writer in enumerate(writers):
            writer.send(database_url, seed)
        lines = [writers[0].popen.stdout.readline() for _ in range(20)]
        writers[0].popen.kill()
        if database_url.startswith("postgresql"):
            server = request.getfixturevalue("postgres")
            server.stop()
            server.start()
        for writer in writers:
            writer.popen.stdin.close()
            lines += writer.popen.stdout

    acknowledged = [pair for line in lines if line.endswith("\n") and (pair := json.loads(line))]
    assert len(acknowledged) >= 3 * DOCUMENTS + 20
    pairs, cache = set(map(tuple, acknowledged)), join(database_url)
    assert len(pairs) == len({id_ for _, id_ in pairs}) == DOCUMENTS
    for number, id_ in pairs:
        assert cache.get_document_from_model_facing_id(id_) == {"content": f"text {number}"}
