"""Protects a forked child from an SQLite connection that someone else left open in its parent.

All of a process's connections to one file share their record of its locks, and a child inherits
that record without the locks. Its own connections then take none, so the parent, on closing what
looks like the last connection, deletes the write-ahead log that the child is still writing to.
The child therefore takes those locks itself, before the parent goes on.
"""

import contextlib
import os
import select
import threading
from collections.abc import Iterable

# What an idle connection holds, as a file's suffix, a length and an offset: a shared lock on the
# database, and the "DMS" byte of the log's index. Both are part of SQLite's file format.
_IDLE_LOCKS = [("", 510, 0x40000002), ("-shm", 1, 128)]
_PATIENCE_MILLISECONDS = 5000


class LockHandover(threading.local):
    def __init__(self) -> None:
        self._locks: list[tuple[int, int, int]] = []

    def prepare(self, paths: Iterable[str]) -> None:
        if locks := _locks_held(paths):
            self._reader, self._writer = os.pipe()
            self._locks = locks

    def wait_for_child(self) -> None:
        if self._locks:
            self._locks = []
            os.close(self._writer)
            hangup = select.poll()
            hangup.register(self._reader)
            hangup.poll(_PATIENCE_MILLISECONDS)
            os.close(self._reader)

    def take(self) -> None:
        if self._locks:
            import fcntl  # Not on Windows, which has no fork either.

            for descriptor, length, offset in self._locks:
                # Another thread may have closed the connection just before the fork.
                with contextlib.suppress(OSError):
                    fcntl.lockf(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB, length, offset)
            self._locks = []
            os.close(self._reader)
            os.close(self._writer)


def _locks_held(paths: Iterable[str]) -> list[tuple[int, int, int]]:
    """Only on files that this process has open: a lock would vouch for an index left by a crash."""
    with_index = [path for path in paths if os.path.exists(f"{path}-shm")]
    numbers = map(int, os.listdir("/dev/fd")) if with_index else ()
    open_files = {file: number for number in numbers if (file := file_at(number))}
    locks = []
    for path in with_index:
        if file_at(f"{path}-shm") in open_files:
            for suffix, length, offset in _IDLE_LOCKS:
                if (file := file_at(path + suffix)) in open_files:
                    locks.append((open_files[file], length, offset))
    return locks


def file_at(path_or_descriptor: str | int) -> tuple[int, int] | None:
    """A file's device and inode, if there is one."""
    try:
        status = os.stat(path_or_descriptor)
    except OSError:
        return None
    return status.st_dev, status.st_ino
