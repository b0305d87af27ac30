"""The process supervisor: starts programs that cannot outlive nod, even if nod is killed.

A program starts as a bash script in a new session, which forks a guard process and then execs the
program. So the guard exists first, and the exit status is the program's own. The guard reads from a
socket whose other end only nod holds. When that end closes, for whatever reason, it kills the
program's process group.

The guard is outside that group but inside the session. The session's id is the program's pid, and
the system does not reuse it while a member lives, so the guard never signals an unrelated group. A
descendant that has left the group, as `timeout` and daemons do, is found by a marker variable in
its environment.

The guard accepts two commands: `terminate` sends SIGTERM to every process, and `release` makes it
exit if no process is left.
"""

import errno
import os
import shutil
import signal
import socket
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any

import anyio
from anyio.abc import ByteReceiveStream, Process

from nod.system.open_files import raise_open_file_limit

_MAX_WAIT_SECONDS = 2
_MIN_POLL_SECONDS = 0.05
_MAX_POLL_SECONDS = 30

_GUARD_SCRIPT = r"""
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
    """A supervised process and its descendants."""

    process: Process
    _guard_socket: socket.socket

    @property
    def stdout(self) -> ByteReceiveStream:
        assert self.process.stdout is not None
        return self.process.stdout

    async def shut_down(self, grace: float) -> None:
        """Close stdin, then `terminate`, with `grace` seconds for each. Cannot be cancelled."""
        assert self.process.stdin
        with anyio.CancelScope(shield=True):
            with anyio.move_on_after(grace), suppress(anyio.BrokenResourceError, OSError):
                await self.process.stdin.aclose()
                await self.process.wait()
            await self.terminate(grace)

    async def terminate(self, grace: float) -> None:
        """Send SIGTERM to every process, and wait up to `grace` seconds for them to exit."""
        self._send_command(b"terminate\n")
        with anyio.move_on_after(grace):
            await self.process.wait()
            await self.wait_for_descendants()

    async def wait_for_descendants(self) -> None:
        """After the program has exited, wait until its descendants have too."""
        pause = _MIN_POLL_SECONDS
        while True:
            self._send_command(b"release\n")
            with anyio.move_on_after(pause):
                return await anyio.wait_readable(self._guard_socket)  # The guard has ended.
            pause = min(1.5 * pause, _MAX_POLL_SECONDS)

    async def has_descendants(self) -> bool:
        """After the program has exited, whether any of its descendants keeps running."""
        with anyio.move_on_after(_MAX_WAIT_SECONDS) as timeout:
            await self.wait_for_descendants()
        return timeout.cancelled_caught

    async def kill(self) -> None:
        """Kill every process, and wait for the exit. Pipes stay readable. Cannot be cancelled."""
        with suppress(OSError):
            self._guard_socket.shutdown(socket.SHUT_WR)
        with anyio.move_on_after(_MAX_WAIT_SECONDS, shield=True):
            await anyio.wait_readable(self._guard_socket)
        with anyio.move_on_after(_MIN_POLL_SECONDS, shield=True):
            await self.process.wait()
        if self.process.returncode is None:  # The guard was killed. A live pid is safe to signal.
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        with anyio.move_on_after(_MAX_WAIT_SECONDS, shield=True):
            await self.process.wait()

    def _send_command(self, line: bytes) -> None:
        with suppress(OSError):
            self._guard_socket.send(line, socket.MSG_DONTWAIT)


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
    pass_fds: Sequence[int] = (),
) -> AsyncIterator[Guarded]:
    """Run a program without a terminal. Leaving the block kills it and its descendants.

    `memory` limits its heap, in bytes. Raises `OSError` if it cannot be started.
    """
    name, *arguments = command
    program = find_program(str(cwd / name) if os.sep in name else name, env.get("PATH", os.defpath))
    if program is None:
        raise FileNotFoundError(
            errno.ENOENT, "No such program" + " on PATH" * (os.sep not in name), name
        )
    open_files = raise_open_file_limit()
    near_end, far_end = socket.socketpair()
    with near_end:
        with far_end, anyio.CancelScope(shield=True):
            script = _GUARD_SCRIPT.replace("@FD@", str(far_end.fileno()))
            script = script.replace("@MARK@", f"NOD_GUARD_{os.urandom(8).hex()}")
            script = script.replace("@CAP@", f"ulimit -Sd {memory >> 10} 2>&-" if memory else "")
            script = script.replace("@FILES@", f"ulimit -Sn {open_files}" if open_files else "")
            process = await anyio.open_process(
                [*_bash_command(script), program, *arguments],
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                pass_fds=[far_end.fileno(), *pass_fds],
            )
        running = Guarded(process, near_end)
        try:
            yield running
        finally:
            await running.kill()
            with anyio.move_on_after(_MAX_WAIT_SECONDS, shield=True):
                await process.aclose()


async def capture(
    command: Sequence[str], *, max_bytes: int, **options: Any
) -> tuple[int | None, bytes]:
    """A `guarded` program's exit status and output. Past `max_bytes` it is killed, and has none."""
    output = bytearray()
    async with guarded(command, **options) as run:
        async for chunk in run.stdout:
            output += chunk
            if len(output) > max_bytes:
                return None, bytes(output)
        return await run.process.wait(), bytes(output)


@contextmanager
def cleanup_guard(command: str, argument: str, *pass_fds: int) -> Iterator[Callable[[], None]]:
    """Run a bash command, with `argument` as $1, if the block raises or nod dies in it.

    Yields a function that disarms the guard.
    """
    with Popen(
        [*_bash_command(f"read || {command}"), argument],
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=DEVNULL,
        cwd="/",
        env={"PATH": os.environ.get("PATH", os.defpath)},
        pass_fds=pass_fds,
        start_new_session=True,
    ) as guard:
        yield guard.kill
        guard.kill()


@contextmanager
def guarded_pid(pid: int) -> Iterator[None]:
    """Kill a process that a library manages, if nod dies within the block."""
    with cleanup_guard('kill -KILL "$1"', str(pid)) as disarm:
        try:
            yield
        finally:
            disarm()


def _bash_command(script: str) -> list[str]:
    """With these options, bash reads none of the user's start-up files or functions."""
    return [system_bash(), "--norc", "-p", "-c", script, "nod-guard"]


def find_program(name: str, path: str) -> str | None:
    """A relative folder on `path`, such as `.`, is passed over: a command may have filled it."""
    return shutil.which(name, path=os.pathsep.join(filter(os.path.isabs, path.split(os.pathsep))))


def find_bash() -> str:
    return find_program("bash", os.environ.get("PATH", os.defpath)) or "/bin/bash"


def system_bash() -> str:
    return system_program("bash") or find_bash()


def system_program(name: str) -> str | None:
    """A program in the system's own folders, which no folder on `PATH` can replace."""
    return shutil.which(name, path="/usr/bin:/bin")
