"""The services that commands use."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from nod.base.background_tasks import BackgroundTasks
from nod.engine import Environment
from nod.permissions import Gate


@dataclass(frozen=True, kw_only=True)
class CommandContext:
    environment: Environment
    gate: Gate
    secrets: Collection[str]
    tasks: BackgroundTasks
    outputs: Path
    root_outputs: Path
    lingering: set[object] = field(default_factory=set)
    """The session's finished commands that still have processes running."""
