"""What a task's runs may do: no more than the session that made it, nor than the settings now."""

from typing import Any

from nod.engine import SessionContext
from nod_protocol.record import Mode
from nod_protocol.settings import Permissions, Settings, Web


def authority_of(session: SessionContext, model: str, mode: Mode) -> Settings:
    """The session's model and its standing permissions. Its grants end with it."""
    settings = session.settings
    return Settings(
        model=model,
        permission_mode=mode,
        additional_directories=[str(folder) for folder in session.workspace.additional],
        capabilities=settings.capabilities,
        read_only=settings.read_only,
        permissions=settings.permissions,
        web=Web(allow_hosts=settings.web.allow_hosts),
    )


def narrowed(held: Settings, other: Settings) -> Settings:
    """Only what both allow."""
    ours, theirs = held.permissions, other.permissions
    switches = [*held.capabilities.items(), *other.capabilities.items()]
    return Settings(
        model=other.model or held.model,
        permission_mode="ask" if other.permission_mode == "ask" else held.permission_mode,
        additional_directories=_both(held.additional_directories, other.additional_directories),
        capabilities={name: False for name, is_on in switches if not is_on},
        read_only=held.read_only or other.read_only,
        permissions=Permissions(
            deny=list(dict.fromkeys(ours.deny + theirs.deny)),
            ask=list(dict.fromkeys(ours.ask + theirs.ask)),
            allow=_both(ours.allow, theirs.allow),
        ),
        web=Web(allow_hosts=_both(held.web.allow_hosts, other.web.allow_hosts)),
    )


def settings_for_run(held: Settings, current: Settings) -> dict[str, Any]:
    """The strongest layer of a run's settings.

    A session chooses its own mode and folders, so the settings' values for those take nothing back.
    """
    chosen = {name: getattr(held, name) for name in ("permission_mode", "additional_directories")}
    return narrowed(held, current.model_copy(update=chosen)).model_dump(exclude_unset=True)


def _both(ours: list[str], theirs: list[str]) -> list[str]:
    return [each for each in ours if each in theirs]
