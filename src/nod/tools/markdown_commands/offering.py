"""Keeps the commands that come from files in a session's registry, as the files change."""

from collections.abc import Container
from dataclasses import dataclass, field, replace

from nod.engine import Command

OWN_COMMANDS = (
    "compact",
    "undo",
    "redo",
    "rewind",
    "diff",
    "fork",
    "permissions",
    "jobs",
    "mcp",
    "hooks",
)
"""No file can take these, whether or not a session has them."""
_MAX_DESCRIPTION_CHARACTERS = 200


def offered_name(name: str, taken: Container[str]) -> str:
    return f"custom:{name}" if name in OWN_COMMANDS or name in taken else name


@dataclass
class CommandOffer:
    registry: dict[str, Command]
    _offered: dict[str, Command] = field(default_factory=dict)

    def replace(self, commands: dict[str, Command]) -> None:
        """Offer these in place of the last."""
        for name, command in self._offered.items():
            if self.registry.get(name) is command:
                del self.registry[name]
        self._offered = {
            offered_name(name, self.registry): replace(
                each, description=each.description[:_MAX_DESCRIPTION_CHARACTERS]
            )
            for name, each in sorted(commands.items())
        }
        self.registry.update(self._offered)
