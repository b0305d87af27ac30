"""`nod sessions rewind` and `nod sessions diff`."""

import os
from pathlib import Path

from nod import Agent
from nod.base.secret_values import secrets_of
from nod.cli.sessions import saved
from nod.config import Workspace, load_settings
from nod.config.home import default_home
from nod.permissions import Gate
from nod.providers import Catalog, Connections
from nod.record.folders import current_folder
from nod.snapshots.patch import session_patch
from nod.snapshots.store import SnapshotStore
from nod_protocol.record import Directories, SessionStart


async def rewind_saved(
    session_id: str, turn: int | None, *, files: bool, conversation: bool, force: bool
) -> str:
    """With no turn, it undoes the last rewind. The session has the folders that it last had."""
    chosen = (it.data for it in reversed(saved.read(session_id)[0]))
    paths = next((each.paths for each in chosen if isinstance(each, Directories)), [])
    async with Agent(personal=True) as agent:
        directories = list(filter(os.path.isdir, paths))
        session = await agent.open_session(session_id, directories=directories)
        if turn is None:
            return (await session.redo(force)).text
        return (await session.rewind(turn, files, conversation, force)).text


def diff_saved(session_id: str) -> str:
    """It opens no session, so it works on one that is open elsewhere."""
    entries, home = saved.read(session_id)[0], default_home()
    start, workspace = entries[0].data, Workspace(current_folder(entries, Path.cwd()))
    assert isinstance(start, SessionStart)
    settings = load_settings(home, workspace.cwd, os.environ)
    gate = Gate(settings, workspace, home, home / "outputs" / session_id, environ=os.environ)
    keys = Catalog(settings, home, os.environ, Connections()).secrets()
    secrets = {*secrets_of(os.environ.items()), *keys}
    return session_patch(SnapshotStore.of(home, start, workspace), entries, gate, secrets)
