"""The permissions of a task's runs: its creator's, narrowed by the current settings."""

from typing import Any

from nod.engine import SessionContext
from nod_protocol.record import Mode
from nod_protocol.settings import Permissions, Sandbox, Settings, Web


def session_settings(session: SessionContext, model: str, mode: Mode, sandboxed: bool) -> Settings:
    """The session's model and configured permissions. Its grants are not included."""
    settings = session.settings
    return Settings(
        model=model,
        permission_mode=mode,
        additional_directories=[str(folder) for folder in session.workspace.additional],
        capabilities=settings.capabilities,
        read_only=settings.read_only,
        permissions=settings.permissions,
        sandbox=settings.sandbox.model_copy(update={"enabled": sandboxed}),
        web=Web(allow_hosts=settings.web.allow_hosts),
    )


def intersect(stored: Settings, other: Settings) -> Settings:
    """Settings that allow only what both `stored` and `other` allow."""
    ours, theirs = stored.permissions, other.permissions
    switches = [*stored.capabilities.items(), *other.capabilities.items()]
    return Settings(
        model=other.model or stored.model,
        permission_mode="ask" if other.permission_mode == "ask" else stored.permission_mode,
        additional_directories=_common(stored.additional_directories, other.additional_directories),
        capabilities={name: False for name, is_on in switches if not is_on},
        read_only=stored.read_only or other.read_only,
        permissions=Permissions(
            deny=list(dict.fromkeys(ours.deny + theirs.deny)),
            ask=list(dict.fromkeys(ours.ask + theirs.ask)),
            allow=_common(ours.allow, theirs.allow),
        ),
        sandbox=_stricter(stored.sandbox, other.sandbox),
        web=Web(allow_hosts=_common(stored.web.allow_hosts, other.web.allow_hosts)),
    )


def settings_for_run(stored: Settings, current: Settings) -> dict[str, Any]:
    """The highest-priority layer of a run's settings.

    A session chooses its own mode, folders and sandbox, so the settings do not narrow those.
    """
    chosen = {name: getattr(stored, name) for name in ("permission_mode", "additional_directories")}
    is_sandboxed = stored.sandbox.enabled or current.sandbox.enabled
    chosen["sandbox"] = current.sandbox.model_copy(update={"enabled": is_sandboxed})
    return intersect(stored, current.model_copy(update=chosen)).model_dump(exclude_unset=True)


def _stricter(ours: Sandbox, theirs: Sandbox) -> Sandbox:
    """The limits of both. Commands run unasked only if both let them."""
    return Sandbox(
        enabled=ours.enabled or theirs.enabled,
        ask=ours.ask or theirs.ask or ours.enabled != theirs.enabled,
        network=ours.network and theirs.network,
        writable=_common(ours.writable, theirs.writable),
        hidden=list(dict.fromkeys(ours.hidden + theirs.hidden)),
        roots=ours.roots or theirs.roots,
        readable=_common(ours.readable, theirs.readable),
    )


def _common(ours: list[str], theirs: list[str]) -> list[str]:
    return [each for each in ours if each in theirs]
