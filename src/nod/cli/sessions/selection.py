"""Creates or resumes the session that the flags of `nod` and `nod ask` select."""

from typing import Any

from nod import Agent, Session, SessionOptions
from nod.base.errors import FolderGone, NodError, SessionNotFound
from nod.cli.flags import Flags
from nod.cli.sessions import saved
from nod.config.home import is_same_path
from nod.system.threads import in_thread


def terminal_agent(flags: Flags, **options: Any) -> Agent:
    return flags.agent(user_mcp=True, **options)


async def select_session(agent: Agent, flags: Flags) -> Session:
    if flags.resume is not None:
        session_id = await in_thread(saved.resolve_id, flags.resume)
        return await resume_session(agent, flags, session_id, here=flags.here)
    if flags.here:
        raise NodError("--here goes with --resume ID.")
    if flags.latest:
        return await resume_session(agent, flags, await _latest_id(agent))
    return await start_session(agent, flags)


async def start_session(agent: Agent, flags: Flags) -> Session:
    session = await agent.new_session()
    _save_mode(session, flags)
    return session


async def resume_session(
    agent: Agent, flags: Flags, session_id: str, *, here: bool = False
) -> Session:
    options: SessionOptions = {"cwd": agent.workspace} if here else {}
    try:
        session = await agent.open_session(session_id, **options)
    except FolderGone as error:
        command = f"nod --resume {session_id[: saved.SHORT_ID_LENGTH]} --here"
        raise FolderGone(error.folder, f"To go on in the current folder: {command}") from None
    if flags.allow and not is_same_path(session.cwd, agent.workspace):
        await session.close()  # --allow would replace its saved rules with this folder's.
        raise NodError(f"That session works in {session.cwd}. To give it --allow, start there.")
    _save_mode(session, flags)
    return session


def _save_mode(session: Session, flags: Flags) -> None:
    """`--mode ask` is always saved, or `--continue` might go on in a looser mode."""
    if flags.mode == "ask" or (flags.mode and flags.mode != session.mode):
        session.set_mode(flags.mode)


async def _latest_id(agent: Agent) -> str:
    page = await agent.list_sessions(cwd=agent.workspace)
    # One without a title has had no prompt: an editor opens such sessions in advance.
    latest = next((each for each in page.sessions if each.title), None)
    await in_thread(saved.check_newer_records, agent.workspace, latest.id if latest else None)
    if latest is None:
        raise SessionNotFound(f"There is no session to continue in {agent.workspace}.")
    return latest.id
