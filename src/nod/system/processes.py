"""Starts programs that cannot outlive nod, even if nod is killed.

A program starts as a line of bash in a session of its own, which forks a guard and then becomes
the program. So the guard is there first, and the exit status is the program's own. The guard
listens on a socket whose other end only nod holds. When that end closes, for whatever reason, it
kills the program's process group.

The guard stands outside that group but inside the session. A session's id is its first process's,
and the system gives it to no other process while a member lives, so the guard never signals a
stranger's group. A descendant that has left the group, as `timeout` and daemons do, is found by a
variable in its environment.

The guard takes two orders: `terminate` sends SIGTERM to all, and `release` lets it go if nothing is
left to guard.
"""

import errno
import os
import shutil
import signal
import socket
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import IO, Any

import anyio
from anyio.abc import Process

from nod.system.open_files import raise_open_file_limit

_PATIENCE_SECONDS = 2
_RECHECK_SECONDS = 0.05
_SLOWEST_RECHECK_SECONDS = 30

_GUARD = r"""
marked() {
    if [ -d /proc/self ]; then
        for file in $(grep -lsF @MARK@= /proc/[0-9]*/environ); do echo "${file//[!0-9]/}"; done
    else
        ps -AEww -o pid= -o command= | awk '/@MARK@[=]/ { print $1 }'
    fi
}
group_of() {
    if [ -d /proc/self ]; then
        read -r stat < /proc/$1/stat && set -- ${stat##*) } && echo $3
    else
        echo $(ps -o pgid= -p $1)
    fi
}
all_groups() {
    { echo $$; for pid in $(marked); do group_of $pid; done; } | sort -u
}
guard() {
    trap '' HUP INT TERM
    PATH=/usr/bin:/bin:$PATH
    cd /
    while read -r order; do
        case $order in
            terminate) for group in $(all_groups); do kill -TERM -- -$group; done ;;
            release) kill -0 -- -$$ || [ "$(marked)" ] || exit ;;
        esac
    done
    kill -KILL -- -$$
    for round in 1 2 3 4 5; do
        strays=$(marked)
        [ "$strays" ] || exit
        for pid in $strays; do kill -KILL -- -$pid $pid; done
    done
}
(set -m; guard &) <&@FD@ >/dev/null 2>&1
@CAP@
@FILES@
@MARK@=1 exec "$@" @FD@<&-
"""


@dataclass(frozen=True)
class Guarded:
    """A running program, with all that it starts."""

    process: Process
    _lifeline: socket.socket

    async def terminate(self, grace: float) -> None:
        """Ask them all to end, and wait up to `grace` seconds until they have."""
        self._order(b"terminate\n")
        with anyio.move_on_after(grace):
            await self.process.wait()
            await self.outlast()

    async def outlast(self) -> None:
        """After the program's end, wait until all that it left running has ended too."""
        pause = _RECHECK_SECONDS
        while True:
            self._order(b"release\n")
            with anyio.move_on_after(pause):
                return await anyio.wait_readable(self._lifeline)  # The guard has ended.
            pause = min(1.5 * pause, _SLOWEST_RECHECK_SECONDS)

    async def has_left_any(self) -> bool:
        """After the program's end, whether something that it started goes on running."""
        with anyio.move_on_after(_PATIENCE_SECONDS) as patience:
            await self.outlast()
        return patience.cancelled_caught

    async def kill(self) -> None:
        """Kill whatever is left, and wait for the program's end. A cancel does not stop this."""
        with suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)
        with anyio.move_on_after(_PATIENCE_SECONDS, shield=True):
            await anyio.wait_readable(self._lifeline)
        with anyio.move_on_after(_RECHECK_SECONDS, shield=True):
            await self.process.wait()
        if self.process.returncode is None:  # Its guard was killed. While it lives, the id is its.
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        with anyio.move_on_after(_PATIENCE_SECONDS, shield=True):
            await self.process.aclose()

    def _order(self, line: bytes) -> None:
        with suppress(OSError):
            self._lifeline.send(line, socket.MSG_DONTWAIT)


@asynccontextmanager
async def guarded(
    command: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdin: int = DEVNULL,
    stdout: int | IO[Any] = PIPE,
    stderr: int | IO[Any] = DEVNULL,
    memory: int | None = None,
) -> AsyncIterator[Guarded]:
    """Run a program without a terminal. Leaving the block kills it and its descendants.

    Past `memory` bytes of heap, its allocations fail. Raises `OSError` if it cannot be started.
    """
    name, *arguments = command
    program = shutil.which(cwd / name if os.sep in name else name, path=env.get("PATH", os.defpath))
    if program is None:
        raise FileNotFoundError(
            errno.ENOENT, "No such program" + " on PATH" * (os.sep not in name), name
        )
    open_files = raise_open_file_limit()
    lifeline, far_end = socket.socketpair()
    with lifeline:
        with far_end, anyio.CancelScope(shield=True):
            script = _GUARD.replace("@FD@", str(far_end.fileno()))
            script = script.replace("@MARK@", f"NOD_GUARD_{os.urandom(8).hex()}")
            script = script.replace("@CAP@", f"ulimit -Sd {memory >> 10} 2>&-" if memory else "")
            script = script.replace("@FILES@", f"ulimit -Sn {open_files}" if open_files else "")
            process = await anyio.open_process(
                [*_as_guard(script), program, *arguments],
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                pass_fds=[far_end.fileno()],
            )
        running = Guarded(process, lifeline)
        try:
            yield running
        finally:
            await running.kill()


@asynccontextmanager
async def tethered(pid: int) -> AsyncIterator[None]:
    """For a process that a library has started and ends: kill it if nod dies within the block."""
    with anyio.CancelScope(shield=True):
        guard = await anyio.open_process(
            _as_guard(f"read || kill -KILL {pid}"),
            cwd="/",
            stdout=DEVNULL,
            stderr=DEVNULL,
            start_new_session=True,
        )
    async with guard:
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                guard.kill()


def _as_guard(script: str) -> list[str]:
    """With these options, bash reads none of the user's start-up files or functions."""
    return [find_bash(), "--norc", "-p", "-c", script, "nod-guard"]


def find_bash() -> str:
    return shutil.which("bash") or "/bin/bash"
