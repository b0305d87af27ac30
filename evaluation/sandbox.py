"""A scratch home and workspace for one attempt. Nothing else can be written from inside it.

The agents run every command that the model writes. Their paths are the same in every attempt,
since a small model's answers change with any token of its prompt.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

HOME = Path("/home/user")
WORKSPACE = HOME / "project"
NPM = Path("/opt/npm")
"""pi names its own folder in its prompt."""

_EVALUATION = Path(__file__).parent
_SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/run/systemd/resolve"]
_GIT = "git init -q -b main; git add -A; git commit -q --allow-empty -m Start"
_ENVIRON = {
    "HOME": str(HOME),
    "LANG": "C.UTF-8",
    "PYTHONDONTWRITEBYTECODE": "1",
    "DO_NOT_TRACK": "1",
    **{f"GIT_{role}_NAME": "user" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "user@example.com" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_DATE": "2026-01-01T00:00:00Z" for role in ("AUTHOR", "COMMITTER")},
}


@dataclass(frozen=True)
class Sandbox:
    home: Path
    """As it is seen from outside."""

    @property
    def workspace(self) -> Path:
        return self.home / WORKSPACE.name

    def command(self, program: list[str]) -> list[str]:
        """The command line that runs `program` inside."""
        node = os.environ["INTEROP_CONDA"]
        visible = [*_SYSTEM, sys.base_prefix, sys.prefix, _EVALUATION.parent, node]
        return [
            *("bwrap", "--unshare-pid", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
            *("--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--bind", self.home, HOME),
            *(word for path in visible for word in ("--ro-bind-try", path, path)),
            *("--ro-bind", os.environ["INTEROP_NPM"], NPM),
            *("--tmpfs", _EVALUATION, "--chdir", WORKSPACE, *program),
        ]

    def environ(self, more: Mapping[str, str]) -> dict[str, str]:
        return {"PATH": os.environ["PATH"], **_ENVIRON, **more}

    def run(
        self, program: list[str], seconds: float, environ: Mapping[str, str] = {}
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.command(program),
            env=self.environ(environ),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=seconds,
        )


@contextmanager
def sandbox(files: Mapping[str, str]) -> Iterator[Sandbox]:
    """Its workspace is a git repository of `files`."""
    with TemporaryDirectory() as home:
        made = Sandbox(Path(home))
        made.workspace.mkdir()
        for name, text in files.items():
            path = made.workspace / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            path.chmod(0o755 if text.startswith("#!") else 0o644)
        if (done := made.run(["bash", "-ec", _GIT], 60)).returncode:
            raise RuntimeError(f"The sandbox does not run: {done.stderr}")
        yield made
