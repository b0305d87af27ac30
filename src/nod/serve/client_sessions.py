"""The sessions that one connection may reach, and the options that it may give them."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Unpack

from nod import Session, SessionOptions, SettingsError, StdioServer
from nod.record.index import Page
from nod.serve.held_sessions import HeldSessions
from nod.serve.users import User
from nod.system.threads import in_thread


@dataclass(eq=False)
class ClientSessions:
    user: User
    held: HeldSessions

    async def new_session(self, **options: Unpack[SessionOptions]) -> Session:
        await in_thread(_require_allowed, self.user, options)
        return await self.held.open(self, None, partial(self.user.sessions.new_session, **options))

    async def open_session(self, session_id: str, **options: Unpack[SessionOptions]) -> Session:
        await in_thread(_require_allowed, self.user, options)
        opening = partial(self.user.sessions.open_session, session_id, **options)
        return await self.held.open(self, session_id, opening)

    async def list_sessions(self, *, cwd: str | None = None, cursor: str | None = None) -> Page:
        return await self.user.sessions.list_sessions(cwd=cwd, cursor=cursor)

    async def set_title(self, session_id: str, title: str) -> str:
        return await self.user.sessions.set_title(session_id, title)

    async def delete_session(self, session_id: str) -> None:
        try:
            await self.user.sessions.delete_session(session_id)
        finally:
            await self.held.release(session_id)


def _require_allowed(user: User, options: SessionOptions) -> None:
    for name, server in options.get("mcp_servers", {}).items():
        is_stdio = isinstance(server, StdioServer)
        if not (user.allow_stdio_mcp if is_stdio else user.allow_http_mcp):
            kind = "a stdio MCP server" if is_stdio else "an MCP server by its URL"
            raise SettingsError(
                f"This server does not let you add {kind}, such as {name[:200]!r}. "
                "Leave it out, as `nod connect --no-mcp` does, or ask the server's operator."
            )
        if user.is_confined and "${" in server.model_dump_json():
            raise SettingsError(
                f"The MCP server {name[:200]!r} has a ${{VARIABLE}}, and the server's variables "
                "are not yours. Give the value itself."
            )
    if user.roots is None:
        return
    for folder in (options.get("cwd", user.roots[0]), *options.get("directories", ())):
        if not any(map(Path(os.path.realpath(folder)).is_relative_to, user.roots)):
            raise SettingsError(
                f"The folder {os.fspath(folder)[:200]!r} is outside your roots on the server: "
                f"{', '.join(map(str, user.roots))}. `nod connect --cwd` chooses one for an editor."
            )
