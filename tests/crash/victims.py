"""Starts `python -m MODULE` as a fork of a process that has done the imports, which is cheap.

The fork is a process of its own, with its own folder, environment and standard streams.
"""

import importlib
import multiprocessing
import os
import sys
import threading

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.crash.warm"])


class Forked:
    """As much of `subprocess.Popen` as the harness uses. All three streams are pipes."""

    def __init__(self, command, *, cwd, env, **pipes):
        (stdin, to_stdin), (from_stdout, stdout), (from_stderr, stderr) = (
            _FORKS.Pipe(duplex=False) for _ in range(3)
        )
        self._lock = threading.Lock()  # Only one thread can read the exit status.
        with stdin, stdout, stderr, to_stdin, from_stdout, from_stderr:
            streams = [stdin, stdout, stderr]
            self._process = _FORKS.Process(target=_run, args=[command[2:], cwd, env, streams])
            self._process.start()
            self.stdin = os.fdopen(os.dup(to_stdin.fileno()), "wb")
            self.stdout = os.fdopen(os.dup(from_stdout.fileno()), "rb")
            self.stderr = os.fdopen(os.dup(from_stderr.fileno()), "rb")

    def kill(self):
        with self._lock:
            if self._process.is_alive():
                self._process.kill()

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self._process.exitcode is not None, "It did not exit."
        return self._process.exitcode

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        for stream in (self.stdin, self.stdout, self.stderr):
            stream.close()
        self.wait()


def _run(argv, cwd, env, streams):
    for descriptor, stream in enumerate(streams):
        os.dup2(stream.fileno(), descriptor)
        stream.close()
    sys.stdin, sys.stdout = (os.fdopen(*it, closefd=False) for it in ((0, "r"), (1, "w")))
    sys.argv = argv
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    importlib.import_module("nod.cli" if argv[0] == "nod" else argv[0]).main()
