"""The agent and the session that the flags of `nod` and `nod ask` choose."""

from typing import Any

from nod.api.agent import Agent
from nod.api.options import SessionOptions
from nod.api.session import Session
from nod.base.errors import FolderGone, NodError, SessionNotFound
from nod.cli import saved
from nod.cli.flags import Flags
from nod.config.home import is_same_path
from nod.system.threads import in_thread


def terminal_agent(flags: Flags, **options: Any) -> Agent:
    return flags.agent(user_mcp=True, **options)


async def chosen_session(agent: Agent, flags: Flags) -> Session:
    if flags.resume is not None:
        return await reopen(agent, flags, saved.full_id(flags.resume), here=flags.here)
    if flags.here:
        raise NodError("--here goes with --resume ID.")
    if flags.latest:
        return await reopen(agent, flags, await _latest(agent))
    return await start(agent, flags)


async def start(agent: Agent, flags: Flags) -> Session:
    session = await agent.new_session()
    _save_mode(session, flags)
    return session


async def reopen(agent: Agent, flags: Flags, session_id: str, *, here: bool = False) -> Session:
    options: SessionOptions = {"cwd": agent.workspace} if here else {}
    try:
        session = await agent.open_session(session_id, **options)
    except FolderGone as error:
        command = f"nod --resume {session_id[: saved.SHORT_ID]} --here"
        raise FolderGone(error.folder, f"To go on in the current folder: {command}") from None
    if flags.allow and not is_same_path(session.cwd, agent.workspace):
        await session.close()  # With --allow come this folder's saved rules, in place of its own.
        raise NodError(f"That session works in {session.cwd}. To give it --allow, start there.")
    _save_mode(session, flags)
    return session


def _save_mode(session: Session, flags: Flags) -> None:
    """`--mode ask` is always saved, or `--continue` might go on in a looser mode."""
    if flags.mode == "ask" or (flags.mode and flags.mode != session.mode):
        session.set_mode(flags.mode)


async def _latest(agent: Agent) -> str:
    page = await agent.list_sessions(cwd=agent.workspace)
    # One without a title has had no prompt: an editor opens such sessions ahead of need.
    latest = next((each for each in page.sessions if each.title), None)
    await in_thread(saved.refuse_later_damage, agent.workspace, latest.id if latest else None)
    if latest is None:
        raise SessionNotFound(f"There is no session to continue in {agent.workspace}.")
    return latest.id
