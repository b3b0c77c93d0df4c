"""A real PostgreSQL server of the tests' own, on loopback, which they may stop and start."""

import contextlib
import glob
import os
import shutil
import signal
import subprocess
import uuid
from typing import ClassVar

from support.machine import free_port, need, server_folder
from support.sql import sql


class Postgres:
    # Each database, with its server.
    made: ClassVar = []

    def __enter__(self):
        places = [*glob.glob("/usr/lib/postgresql/*/bin"), os.environ["PATH"]]
        found = shutil.which("pg_ctl", path=os.pathsep.join(places))
        self._pg_ctl = need(found, "a PostgreSQL server (pg_ctl)")
        self._folder, self._user = server_folder("sid-postgres-")
        self.port = free_port()
        self._control("init", "-o", "--auth=trust --username=sid --encoding=UTF8 --no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        # Only a power cut would need `fsync`.
        self._control("start", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {self.port} -k ''")

    def stop(self):
        """As a crash would."""
        self._control("stop", "--mode=immediate")

    def new_database(self, options="", **defaults):
        """`options` are those of `CREATE DATABASE`, and `defaults` its sessions' settings."""
        name = f"test_{uuid.uuid4().hex}"
        self._administer(f"CREATE DATABASE {name} {options}")
        self.made.append((self, name))
        for setting, value in defaults.items():
            self._administer(f"ALTER DATABASE {name} SET {setting} = '{value}'")
        return self._url(name)

    @classmethod
    @contextlib.contextmanager
    def tidying(cls):
        """Drop the databases made meanwhile. Hundreds of them would take minutes to delete."""
        earlier = len(cls.made)
        yield
        while len(cls.made) > earlier:
            server, name = cls.made.pop()
            if os.path.exists(server._folder):
                server._administer(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    def new_role(self):
        """An ordinary one, which may log in and nothing else."""
        name = f"role_{uuid.uuid4().hex}"
        self._administer(f"CREATE ROLE {name} LOGIN")
        return name

    def backends(self, url):
        """The process of each connection to this database."""
        query = "SELECT pid FROM pg_stat_activity WHERE datname = %s AND client_port IS NOT NULL"
        return [pid for (pid,) in self._administer(query, [url.rpartition("/")[2]])]

    @contextlib.contextmanager
    def paused(self, url):
        """The connections to this database stay open, but nothing answers on them."""
        backends = self.backends(url)
        assert backends
        for backend in backends:
            os.kill(backend, signal.SIGSTOP)
        try:
            yield backends
        finally:
            for backend in backends:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(backend, signal.SIGCONT)

    def _url(self, database):
        return f"postgresql://sid@127.0.0.1:{self.port}/{database}"

    def _administer(self, statement, parameters=None):
        return sql(self._url("postgres"), statement, parameters)

    def _control(self, *arguments):
        command = [self._pg_ctl, "--silent", "--wait", "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True)
