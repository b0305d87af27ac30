"""A session's tools, watchers and slash commands."""

from collections import ChainMap
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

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


CUSTOM_PREFIX = "custom:"
"""Before its name, it always means a file's command, even if nod has one of that name."""


class CommandFiles(Protocol):
    """Folders whose files are slash commands."""

    commands: dict[str, Command]

    async def scan(self) -> None:
        """Read the folders again."""


@dataclass(frozen=True, eq=False, repr=False)
class Registry:
    """What the features have added to one session."""

    watchers: Watchers
    tools: dict[str, Tool] = field(default_factory=dict)
    """A change reaches the model at the start of the next turn."""
    commands: dict[str, Command] = field(default_factory=dict)
    command_files: list[CommandFiles] = field(default_factory=list)
    """The first to have a name wins it."""

    @property
    def file_commands(self) -> Mapping[str, Command]:
        return ChainMap(*(each.commands for each in self.command_files))

    async def scan_command_files(self) -> None:
        for each in self.command_files:
            await each.scan()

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
        self.command_files.clear()
        self.watchers.clear()
