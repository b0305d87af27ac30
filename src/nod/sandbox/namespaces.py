"""The namespaces that a session's confined commands share, and how a command enters them.

One bubblewrap process holds them: the mounts, the private `/tmp`, the loopback and the process ids.
So a command can reach the server that a job started, and can stop it. The holder is process 1, and
when it ends, as it does with nod, the kernel kills every process inside.

A command enters with `nsenter`, and then runs under a second bubblewrap. That drops every
capability, loads the seccomp filter, and covers the paths that have appeared since.
"""

import json
import os
import re
import sys
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Any

from nod.sandbox.landlock import Landlock, open_landlock, packed
from nod.sandbox.mounts import Access, is_within, mount_options
from nod.sandbox.seccomp import MACHINES, seccomp_filter
from nod.system.processes import (
    Guarded,
    find_program,
    guarded,
    system_bash,
    system_program,
)

_READY = "nod-sandbox-ready"
_HOLD = f"trap '' HUP INT TERM; echo {_READY} >&2; read"  # bubblewrap closes its status fd.
_PACKAGES = {"bwrap": "bubblewrap", "nsenter": "util-linux"}
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_ADVICE = """AppArmor forbids it, as on Ubuntu 24.04. To allow it, run:
  echo 'profile bwrap {bwrap} flags=(unconfined) {{ userns, }}' | sudo tee /etc/apparmor.d/bwrap
  sudo apparmor_parser -r /etc/apparmor.d/bwrap"""
_NAMESPACE_ADVICE = (
    "It needs user namespaces: the sysctl user.max_user_namespaces must be above 0, "
    "and a container must be started with the right to make them."
)


@dataclass(frozen=True)
class Namespaces:
    _holder: Guarded
    proc_fd: int
    """The holder's folder in `/proc`. It is a descriptor, so that its id cannot be reused."""
    _programs: Mapping[str, str]
    _shares_network: bool
    _landlock: Landlock | None

    @property
    def _proc(self) -> str:
        return f"/proc/{os.getpid()}/fd/{self.proc_fd}"

    async def wait(self) -> None:
        """Return if the holder ends, which only something outside can cause."""
        await self._holder.process.wait()

    def host_path(self, path: str) -> str:
        """How nod reaches what a confined command sees at `path`."""
        return f"{self._proc}/root{path}"

    def has_processes(self) -> bool:
        try:
            return any(
                name.isdigit() and name != "1" for name in os.listdir(self.host_path("/proc"))
            )
        except OSError:
            return False

    def mount_points(self) -> set[str]:
        """The kernel drops a mount when the file under it is replaced from outside."""
        lines = Path(f"{self._proc}/mountinfo").read_bytes().splitlines()
        escaped = (line.split(b" ")[4] for line in lines)
        return {
            os.fsdecode(re.sub(rb"\\(\d{3})", lambda code: bytes([int(code[1], 8)]), each))
            for each in escaped
        }

    @asynccontextmanager
    async def guarded(
        self,
        command: Sequence[str],
        mounts: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        **streams: Any,
    ) -> AsyncIterator[Guarded]:
        """Like `guarded`, inside. `mounts` are more options for bubblewrap."""
        kinds = {"user": "user", "mount": "mnt", "pid": "pid", "ipc": "ipc"}
        kinds |= {} if self._shares_network else {"net": "net"}
        rules = seccomp_filter(os.uname().machine, unix_sockets=self._landlock is not None)
        with ExitStack() as files:
            fds = [files.enter_context(_in_memory(rules))]
            if self._landlock:
                fds += [files.enter_context(_in_memory(packed(env))), self._landlock.ruleset]
                command, env = [*self._landlock.prefix(fds[1]), *command], {}
            argv = [
                *(self._programs["nsenter"], "--preserve-credentials"),
                *(f"--{option}={self._proc}/ns/{name}" for option, name in kinds.items()),
                *(self._programs["bwrap"], "--unshare-user", "--cap-drop", "ALL"),
                *("--seccomp", str(fds[0]), "--dev-bind", "/", "/", "--dev", "/dev"),
                # Root owns the kernel's settings there, and needs no capability to change them.
                *(("--remount-ro", "/proc") if os.geteuid() == 0 else ()),
                *(*mounts, "--chdir", str(cwd), "--", *command),
            ]
            async with guarded(argv, cwd=Path("/"), env=env, pass_fds=fds, **streams) as run:
                yield run


@asynccontextmanager
async def open_namespaces(
    plan: Mapping[str, Access], path: str, *, network: bool, shows_all: bool = True
) -> AsyncIterator[Namespaces]:
    """All is read-only but `/tmp` and what `plan` says. Raises `OSError` with what to mend.

    Without `shows_all`, nothing exists but the paths in `plan`.
    """
    programs = _find_programs(path)
    argv = [
        *(programs["bwrap"], "--unshare-user", "--unshare-pid", "--unshare-ipc"),
        *(() if network else ("--unshare-net",)),
        *("--as-pid-1", "--cap-drop", "ALL", "--json-status-fd", "1"),
        *(("--ro-bind", "/", "/") if shows_all else ()),
        *("--dev-bind", "/dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"),
        *mount_options(plan),
        *(() if shows_all else ("--remount-ro", "/")),
        *("--", system_bash(), "--norc", "-c", _HOLD),
    ]
    is_tmp_own = not any(is_within(it, ["/tmp"]) for it in plan if plan[it] != "hidden")
    async with guarded(argv, cwd=Path("/"), env={}, stdin=PIPE, stderr=STDOUT) as holder:
        said = await _read_until_ready(holder, programs["bwrap"])
        pid = json.loads(said[said.index(b"{") :].splitlines()[0])["child-pid"]
        proc = os.open(f"/proc/{pid}", os.O_RDONLY | os.O_DIRECTORY)
        try:
            root = f"/proc/self/fd/{proc}/root"
            with open_landlock(root, shares_tmp=is_tmp_own, network=network) as landlock:
                yield Namespaces(holder, proc, programs, network, landlock)
        finally:
            os.close(proc)


async def sandbox_problem(environ: Mapping[str, str] = os.environ) -> str | None:
    """Why the sandbox cannot run here, and how to mend that. None if it can: it has just run."""
    command = [system_bash(), "--norc", "-c", f"echo {_READY}"]
    try:
        async with (
            open_namespaces({}, environ.get("PATH", os.defpath), network=False) as inside,
            inside.guarded(command, [], cwd=Path("/"), env={}, stderr=STDOUT) as run,
        ):
            await _read_until_ready(run, inside._programs["bwrap"])
    except OSError as error:
        return str(error)
    return None


@contextmanager
def _in_memory(data: bytes) -> Iterator[int]:
    with open(os.memfd_create("nod"), "rb") as file:
        os.pwrite(file.fileno(), data, 0)
        yield file.fileno()


def _find_programs(path: str) -> dict[str, str]:
    """They must be on `path`. The system's own copy is preferred, since no command can alter it."""
    if sys.platform != "linux" or os.uname().machine not in MACHINES:
        raise OSError("It needs Linux, on x86-64 or ARM64. Run nod in a Linux virtual machine.")
    programs = {}
    for name, package in _PACKAGES.items():
        if not (found := find_program(name, path)):
            raise OSError(
                f"{name} is not on PATH. Install {package}, as with: sudo apt install {package}"
            )
        programs[name] = system_program(name) or found
    return programs


async def _read_until_ready(run: Guarded, bwrap: str) -> bytes:
    said = b""
    async for piece in run.stdout:
        if _READY.encode() in (said := said + piece):
            return said
    lines = said.decode(errors="replace").splitlines()
    cause = " ".join(line for line in lines if not line.startswith("{")).rstrip(".")
    raise OSError(f"{cause or 'bubblewrap failed'}. {_advice(cause, bwrap)}".strip())


def _advice(cause: str, bwrap: str) -> str:
    if not re.search(r"namespace|uid map|RTM_NEW|mount proc|not permitted", cause):
        return ""
    with suppress(OSError):
        if _APPARMOR_SWITCH.read_text().strip() == "1":
            return _APPARMOR_ADVICE.format(bwrap=os.path.realpath(bwrap))
    return _NAMESPACE_ADVICE
