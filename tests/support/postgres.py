"""A PostgreSQL cluster of a test's own: in a temporary folder, on a free port of loopback."""

import glob
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.support.client import PATIENCE

PASSWORD = "tusk-and-whisker-7"


def programs():
    """The folder of `initdb` and `postgres`. Debian keeps it off the PATH."""
    debian = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb"))
    found = debian[-1] if debian else shutil.which("initdb")
    return found and Path(found).parent


class Cluster:
    def __init__(self, folder, *, fsync):
        self.folder, self._fsync = folder, fsync
        self._names = itertools.count()
        self._server = None
        self._as_user = {"cwd": folder}
        (folder / "password").write_text(PASSWORD)
        if os.getuid() == 0:  # PostgreSQL refuses to run as root.
            user = pwd.getpwnam("nobody")
            self._as_user |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in (folder, folder / "password"):
                os.chown(path, user.pw_uid, user.pw_gid)
        options = "-D data -U nod -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        initdb = [programs() / "initdb", *options.split()]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self._as_user)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def url(self, database="postgres"):
        return f"postgresql://nod:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty database."""
        sql(self.url(), f"CREATE DATABASE {(name := f'test{next(self._names)}')}")
        return self.url(name)

    def start(self):
        if self._server is not None:
            return None
        options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        options += ["-c", "shared_buffers=32MB", "-c", f"fsync={self._fsync}"]
        with open(self.folder / "log", "ab") as log:
            command = [programs() / "postgres", *options]
            self._server = subprocess.Popen(command, stdout=log, stderr=log, **self._as_user)
        deadline = time.monotonic() + 3 * PATIENCE
        while True:
            try:
                return sql(self.url(), "SELECT 1")
            except psycopg.OperationalError:
                is_starting = self._server.poll() is None and time.monotonic() < deadline
                assert is_starting, (self.folder / "log").read_text()
                time.sleep(0.05)

    def stop(self, *, crash=False):
        """With `crash` it writes nothing more, and has to recover at its next start."""
        if self._server is not None:
            self._server.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self._server.wait()
            self._server = None


def sql(url, query, *parameters):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query, parameters or None)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def running_cluster(*, fsync=False):
    """Only a loss of power would show `fsync`, so only a benchmark needs it."""
    with tempfile.TemporaryDirectory(prefix="nod-postgres-") as folder:
        cluster = Cluster(Path(folder), fsync=fsync)
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.stop(crash=True)


@pytest.fixture(scope="session")
def cluster():
    if not programs():
        pytest.fail("These tests need PostgreSQL's programs: apt install postgresql")
    with running_cluster() as running:
        yield running


@pytest.fixture
def postgres_url(cluster):
    """An empty database. A test may stop the cluster, and need not start it again."""
    cluster.start()
    return cluster.new_database()
