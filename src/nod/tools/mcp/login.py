"""Signs the user in to a remote server, and out of it. Raises `NodError`."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from mcp.client import oauth

from nod.base.errors import NodError
from nod.tools.mcp.connection import muted_logging
from nod.tools.mcp.failures import describe_error
from nod.tools.mcp.oauth import TokenStore, has_own_auth, user_auth
from nod_protocol.settings import McpServer, RemoteServer

_UNHEARD_PORT = 33418
"""For a redirect that the user copies from the address bar."""


class Login:
    def __init__(self, entry: McpServer, cwd: Path, home: Path) -> None:
        """`entry` has its variables expanded."""
        if not isinstance(entry, RemoteServer):
            raise NodError("Only a server at a URL has a sign-in. A program gets its keys in env.")
        self._entry = entry
        self._cwd = cwd
        self._id = secrets.token_hex(16)
        self._store = TokenStore(home, set())

    def for_scopes(self, scopes: Sequence[str]) -> oauth.Challenge | None:
        """The challenge of a server that wants these scopes besides those that it has."""
        params = {"error": "insufficient_scope", "scope": " ".join(scopes)}
        return oauth.Challenge(server_url=self._entry.url, params=params) if scopes else None

    async def in_browser(
        self,
        challenge: oauth.Challenge | None,
        show: Callable[[str], Awaitable[object]] | None = None,
    ) -> None:
        """`show` gets a link for the user. Without it, the link is printed and opened."""
        async with self._signing_in() as auth:
            await oauth.authorize_in_browser(auth, challenge, open_url=show)

    async def begin(self, challenge: oauth.Challenge | None) -> str:
        """The link for a browser on any machine. `finish` takes the address at which it ends."""
        async with self._signing_in() as auth:
            redirect = (await auth.get_settings()).redirect_uri
            redirect = redirect or "http://127.0.0.1:0/{issuer_hash}/callback"
            redirect = redirect.replace(":0/", f":{_UNHEARD_PORT}/")
            request = await auth.start_authorization(
                challenge, session_id=self._id, redirect_uri=redirect
            )
            return request.url

    async def finish(self, address: str) -> None:
        async with self._signing_in() as auth:
            await auth.finish_authorization(address.strip(), session_id=self._id)

    async def log_out(self) -> str:
        """Delete the tokens, and revoke them where the server can. Returns what happened."""
        async with self._auth() as auth:
            before = await auth.status()
            if await auth.delete_tokens():
                return "Signed out, and the tokens are revoked."
        if before.state == "not_authorized":
            return "You were not signed in."
        return "Signed out. The tokens are deleted here, but the server did not revoke them."

    @asynccontextmanager
    async def _signing_in(self) -> AsyncIterator[oauth.UserAuth]:
        if has_own_auth(self._entry):
            raise NodError("Its entry has an Authorization header or a password. Remove it first.")
        if self._entry.oauth and self._entry.oauth.grant != "authorization_code":
            raise NodError("Its entry has a grant that needs no sign-in.")
        async with self._auth() as auth:
            yield auth

    @asynccontextmanager
    async def _auth(self) -> AsyncIterator[oauth.UserAuth]:
        try:
            with muted_logging():
                yield await user_auth(self._entry, self._cwd, self._store)
        except (oauth.OAuthError, ValueError, OSError) as error:
            raise NodError(describe_error(error)) from None
