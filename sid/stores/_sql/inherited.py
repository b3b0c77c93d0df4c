"""Protects a forked child from an SQLite connection that someone else left open in its parent.

All of a process's connections to one file share their record of its locks, and a child inherits
that record without the locks. Its own connections then take none, so the parent, on closing what
looks like the last connection, deletes the write-ahead log that the child is still writing to.
The child therefore takes those locks itself, before the parent goes on.
"""

import contextlib
import os
import select
import sys
import threading
from collections.abc import Iterable

# What an idle connection holds, as a file's suffix, a length and an offset: a shared lock on the
# database, and the "DMS" byte of the log's index. Both are part of SQLite's file format.
_IDLE_LOCKS = [("", 510, 0x40000002), ("-shm", 1, 128)]
_PATIENCE_MILLISECONDS = 5000


class LockHandover(threading.local):
    def __init__(self) -> None:
        self._paths: list[str] = []

    def prepare(self, paths: Iterable[str]) -> None:
        if in_use := [path for path in paths if os.path.exists(f"{path}-shm")]:
            self._reader, self._writer = os.pipe()
            self._paths = in_use

    def wait_for_child(self) -> None:
        if self._paths:
            self._paths = []
            os.close(self._writer)
            hangup = select.poll()
            hangup.register(self._reader)
            hangup.poll(_PATIENCE_MILLISECONDS)
            os.close(self._reader)

    def take(self) -> None:
        if self._paths and sys.platform != "win32":
            import fcntl

            for path in self._paths:
                # This fails if the last connection, in some other process, is just closing.
                with contextlib.suppress(OSError):
                    # These stay open, since closing one would drop every lock on its file.
                    files = [os.open(path + suffix, os.O_RDONLY) for suffix, *_ in _IDLE_LOCKS]
                    for file, (_, length, offset) in zip(files, _IDLE_LOCKS, strict=True):
                        fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB, length, offset)
            self._paths = []
            os.close(self._reader)
            os.close(self._writer)
