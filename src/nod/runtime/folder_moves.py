"""Where a saved session works, and its move to another folder when that one is gone."""

import os
from pathlib import Path

import anyio

from nod.base.errors import FolderGone, ToolError
from nod.engine.session import EngineSession
from nod.record import Record, State
from nod.record.backends import database_of
from nod.record.folders import as_hex, folder_of
from nod.record.owners import session_owner
from nod.runtime.config import AgentConfig, ResolvedConfig, SessionConfig, resolve_config
from nod.runtime.session_tree import SharedResources
from nod_protocol.record import FolderMove, Owner


def resolve_saved(
    agent: AgentConfig, record: Record, config: SessionConfig | None
) -> tuple[ResolvedConfig, Path | None]:
    """A saved session works where it did. If that folder is gone, it is given back too."""
    saved = record.fold(State).folder
    folder = folder_of(saved or record.start, agent.workspace)
    is_gone = not os.path.isdir(folder)
    if is_gone and not (config and config.cwd):
        raise FolderGone(folder)
    resolved = resolve_config(agent, config, folder, record.fold(State).preset)
    return resolved, folder if is_gone else None


async def record_move(
    shared: SharedResources, caller: Owner, session: EngineSession, old_folder: Path
) -> None:
    """The session's memories move with it."""
    from nod.tools.memory.store import SavedMemories

    cwd, owner = session.workspace.cwd, session.record.start.owner
    session.record.append(FolderMove(cwd=str(cwd), cwd_hex=as_hex(cwd)))
    database = database_of(shared.records.store, shared.data)
    memories = SavedMemories(database, owner or session_owner(caller, session.id), cwd)
    with anyio.CancelScope(shield=True):
        try:
            await memories.copy_from(old_folder)
        except ToolError as error:
            session.warn(f"The memories of {old_folder} could not be brought along.", str(error))
        await session.flush()
