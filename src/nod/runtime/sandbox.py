"""Switches a session's sandbox on and off. It is never on where it cannot run."""

from nod.base.errors import SettingsError
from nod.engine.session import EngineSession
from nod_protocol.record import SandboxChoice


async def open_sandbox(session: EngineSession) -> None:
    """When a session opens: its settings or its record may ask for the sandbox."""
    if session.settings.sandbox.enabled or session.sandboxed:
        await set_sandbox(session, True)


async def set_sandbox(session: EngineSession, on: bool) -> None:
    """Raises `SettingsError`, with how to mend it, if the sandbox cannot run."""
    if not on and session.workspace.boundary:
        raise SettingsError(
            "The sandbox cannot be switched off: this user's commands are confined."
        )
    if on and (problem := await session.tree.sandbox.problem()):
        raise SettingsError(f"The sandbox was asked for, and cannot run. {problem}")
    if on == session.sandboxed:
        return
    session.append(SandboxChoice(on=on))
    outside = [job.id for job in session.tree.jobs.all() if job.running and not job.confined]
    if on and outside:
        session.warn(f"These jobs keep running outside the sandbox: {', '.join(outside)}.")
