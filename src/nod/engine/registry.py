"""A session's tools, watchers and slash commands."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from nod.engine.tool import Tool, Watcher
from nod.engine.watchers import Watchers
from nod_protocol import record, tools

Extension: TypeAlias = Tool | Watcher
"""What a feature adds to a session."""


@dataclass(frozen=True)
class Command:
    """A slash command. The user's line is recorded as it is, and the expansion is added to it."""

    description: str
    expand: Callable[[str], Awaitable[str]] | None = None
    """From the rest of the line to a message for the model."""
    hint: str | None = None
    run: Callable[[str], Awaitable[str]] | None = None
    """In place of `expand`: from the rest of the line to an answer for the user, with no turn.

    Only a front end calls it, for a line that its user typed. A prompt never does.
    """


@dataclass(frozen=True)
class Registry:
    watchers: Watchers
    tools: dict[str, Tool] = field(default_factory=dict)
    """A change reaches the model at the start of the next turn."""
    commands: dict[str, Command] = field(default_factory=dict)
    command_scans: list[Callable[[], Awaitable[object]]] = field(default_factory=list)
    """Each brings `commands` up to date with the files that some come from."""

    def register(self, *extensions: Extension) -> None:
        """A tool replaces any other of its name."""
        for extension in extensions:
            if isinstance(extension, tools.Tool):
                self.tools[extension.spec.name] = extension
            if isinstance(extension, record.Watcher):
                self.watchers.add(extension)

    def clear(self) -> None:
        """They refer back to their session, whose memory would otherwise wait for the collector."""
        self.tools.clear()
        self.commands.clear()
        self.command_scans.clear()
        self.watchers.clear()
