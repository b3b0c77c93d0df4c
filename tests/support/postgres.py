"""A real PostgreSQL server of the tests' own, on loopback, which they may stop and start."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
import uuid

from support.machine import need


class Postgres:
    def __enter__(self):
        places = [*glob.glob("/usr/lib/postgresql/*/bin"), os.environ["PATH"]]
        found = shutil.which("pg_ctl", path=os.pathsep.join(places))
        self._pg_ctl = need(found, "a PostgreSQL server (pg_ctl)")
        self._folder = tempfile.mkdtemp(prefix="sid-postgres-")
        # The server refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._control("init", "-o", "--auth=trust --username=sid --encoding=UTF8 --no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._control("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {self._port} -k ''")

    def stop(self):
        """As a crash would."""
        self._control("stop", "--mode=immediate")

    def new_database(self):
        import psycopg

        server, name = f"postgresql://sid@127.0.0.1:{self._port}", f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _control(self, *arguments):
        command = [self._pg_ctl, "--silent", "--wait", "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True)
