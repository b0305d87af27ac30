"""The services that commands use."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from nod.base.background_tasks import BackgroundTasks
from nod.permissions import Gate
from nod.permissions.files.command_files import CommandFiles
from nod.permissions.files.secret_values import file_secrets
from nod.permissions.gate import SECRET_FILE
from nod.sandbox import Sandbox


@dataclass(frozen=True, kw_only=True)
class CommandContext:
    environ: Callable[[], Mapping[str, str]]
    """Read for each command, since a capability that is built later may withhold a key."""
    gate: Gate
    sandbox: Sandbox
    secrets: Collection[str]
    tasks: BackgroundTasks
    outputs: Path
    root_outputs: Path
    lingering: set[object] = field(default_factory=set)
    """The session's finished commands that still have processes running."""

    def secrets_near(self, command: str, cwd: Path, is_approved: bool) -> set[str]:
        """The values to redact. Only an approval lets the model see a file that a command names."""
        named = [] if is_approved else CommandFiles(command, str(cwd)).named
        paths = (Path(each.given) for each in named)
        secret = (str(path) for path in paths if self.gate.read_restriction(path) == SECRET_FILE)
        return self.gate.secrets_to_redact(command, cwd) | file_secrets(secret)
