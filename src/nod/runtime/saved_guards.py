"""Which of a session's own options restrict it, so that no later turn quietly runs without them."""

from collections.abc import Mapping
from typing import Any

from nod.base.errors import SettingsError
from nod.record import Record
from nod.record.switches import Switches
from nod.runtime.config import AgentConfig, Overrides
from nod_protocol.record import OwnGuards

_RESTRICTING_SETTINGS = {"capabilities", "hooks", "limits", "read_only", "sandbox", "web"}


def save_guards(record: Record, overrides: Overrides, agent: AgentConfig) -> None:
    options = set(overrides.guarding)
    if _restricts(overrides.settings, agent.settings):
        options.add("settings")
    if new := options - record.fold(Switches).guards:
        record.append(OwnGuards(options=sorted(new)))


def require_guards(record: Record, overrides: Overrides) -> None:
    """Any value will do: a program that names the option has not forgotten it."""
    if missing := sorted(record.fold(Switches).guards - overrides.named):
        names = " and ".join(f"`{name}=`" for name in missing)
        raise SettingsError(
            f"This session was restricted by its own {names}, and has been opened without. "
            f"Give {names} to `open_session`. An empty value runs it unrestricted."
        )


def _restricts(own: Mapping[str, Any], agents: Mapping[str, Any]) -> bool:
    """A preset is saved with the session, but gives way to the agent's."""
    rules = dict(own.get("permissions") or {})
    return bool(
        own.keys() & _RESTRICTING_SETTINGS
        or rules.get("deny")
        or rules.get("ask")
        or own.get("permission_mode") == "ask"
        or ("preset" in own and "preset" in agents)
    )
