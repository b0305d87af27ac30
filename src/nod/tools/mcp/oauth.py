"""OAuth for a remote server, on `mcp.client.oauth`. Tokens are kept under the server's URL."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from mcp.client import oauth
from mcp.client.auth.extensions.client_credentials import SignedJWTParameters
from pydantic import ValidationError

from nod.base.secret_values import spellings
from nod.system import http
from nod.system.httpx2_client import new_httpx2_client
from nod.system.threads import in_thread
from nod.tools.mcp.credentials import TOKEN_FOLDER
from nod_protocol.settings import McpOauth, RemoteServer


class TokenStore:
    """The library's store, which also reports each token as a secret to redact."""

    def __init__(self, home: Path | None, secrets: set[str]) -> None:
        self._folder = home and home / TOKEN_FOLDER
        self._store: oauth.OAuthStore = (
            oauth.FileOAuthStore(self._folder, encryption_key=None)
            if self._folder
            else oauth.InMemoryOAuthStore()
        )
        self._secrets = secrets
        self.requested_scopes: Sequence[str] = ()
        """Those of the tokens that were last seen."""

    async def get(self, key: oauth.StoreKey, /) -> str | None:
        if self._folder and not self._folder.exists():  # Reading would create it.
            return None
        return self._note(await self._store.get(key))

    async def compare_and_set(
        self, key: oauth.StoreKey, expected: str | None, value: str | None, ttl: int | None, /
    ) -> bool:
        return await self._store.compare_and_set(key, expected, self._note(value), ttl)

    def _note(self, value: str | None) -> str | None:
        try:
            tokens = oauth.StoredTokens.model_validate_json(value or "").tokens
        except ValidationError:
            return value
        if tokens:
            self.requested_scopes = tokens.requested_scopes
            client_secret = tokens.client.client_secret if tokens.client else None
            for secret in filter(None, (tokens.access_token, tokens.refresh_token, client_secret)):
                self._secrets |= spellings(secret)
        return value


def has_own_auth(entry: RemoteServer) -> bool:
    is_in_url = "@" in entry.url.partition("//")[2].partition("/")[0]
    return is_in_url or "authorization" in map(str.lower, entry.headers)


async def user_auth(entry: RemoteServer, cwd: Path, store: TokenStore) -> oauth.UserAuth:
    """Sends and renews the tokens. It never opens a browser: a request raises instead."""
    config = entry.oauth or McpOauth()
    # Whoever registers a client by hand needs to know its redirect URI beforehand.
    is_fixed = bool(config.client_id or config.callback_port or config.client_metadata_url)
    place = f"localhost:{config.callback_port}" if config.callback_port else "127.0.0.1:0"
    settings = oauth.ServerSettings(
        issuer=config.issuer,
        scopes=config.scopes,
        redirect_uri=f"http://{place}/callback" if is_fixed else None,
        allow_fixed_redirect_uri=is_fixed,
    )

    def auth(settings: oauth.ServerSettings) -> oauth.UserAuth:
        app = oauth.OAuthApp(
            "nod",
            store=store,
            client_metadata_url=config.client_metadata_url,
            server_settings={entry.url: settings},
            steps=_Steps(config),
            http_client_factory=new_httpx2_client,
        )
        return app.auth(entry.url, user_id="local")

    await (await in_thread(new_httpx2_client)).aclose()  # Certificates load off the event loop.
    if config.grant == "authorization_code":
        return auth(settings)
    if not config.client_id:
        raise ValueError("Its oauth needs a clientId")
    found = await auth(settings).discover()
    client = oauth.RegisteredClient(
        issuer=found.authorization_server.issuer,
        client_id=config.client_id,
        client_secret=config.client_secret,
        assertion_provider=await in_thread(_signer, config, cwd),
    )
    scopes = found.scopes if config.scopes is None else config.scopes
    return auth(replace(settings, client=client, grant=oauth.client_credentials, scopes=scopes))


def describe_error(error: oauth.OAuthError) -> str:
    """The library's message, less its advice to programmers."""
    if isinstance(error, oauth.PreRegistrationRequiredError):
        return (
            f"{error.issuer} does not register clients by itself. Register one there, and add "
            '"oauth": {"clientId": "...", "callbackPort": ...} to the entry'
        )
    if error.reason == "store_failed":
        return f"The saved sign-ins cannot be used. Delete {TOKEN_FOLDER} in nod's home folder"
    if error.reason == "insecure_server_url":
        return "Signing in needs an https:// URL"
    if isinstance(error.__cause__, httpx2.ConnectError):
        return f"{error}: {http.describe(error.__cause__)}"
    sentences = [each for each in str(error).split(". ") if "ServerSettings" not in each]
    return ". ".join([*sentences, *filter(None, [error.description])])


class _Steps(oauth.OAuthSteps):
    def __init__(self, config: McpOauth) -> None:
        self._config = config

    async def discover(self, ctx: oauth.StepContext, /) -> oauth.Discovery:
        """An older server may misname its issuer. That is harmless if all stays on its origin."""
        try:
            return await super().discover(ctx)
        except oauth.OAuthError as error:
            if error.reason != "issuer_mismatch":
                raise
            lenient = replace(ctx.settings, skip_issuer_metadata_validation=True)
            found = await super().discover(replace(ctx, settings=lenient))
            server = found.authorization_server
            urls = [server.issuer, *(v for k, v in server if v and k.endswith("_endpoint"))]
            if any(urlsplit(str(url))[:2] != urlsplit(ctx.server_url)[:2] for url in urls):
                raise
            return found

    async def get_client(
        self, ctx: oauth.StepContext, discovery: oauth.Discovery, scopes: Sequence[str], /
    ) -> oauth.RegisteredClient:
        """Editors write a `clientId` with no issuer. It is bound to the one found at sign-in."""
        if not self._config.client_id:
            return await super().get_client(ctx, discovery, scopes)
        return oauth.RegisteredClient(
            issuer=discovery.authorization_server.issuer,
            client_id=self._config.client_id,
            client_secret=self._config.client_secret or None,
        )


def _signer(config: McpOauth, cwd: Path) -> oauth.AssertionProvider | None:
    if not (config.private_key_file and config.client_id):
        return None
    parameters = SignedJWTParameters(
        issuer=config.client_id,
        subject=config.client_id,
        signing_key=(cwd / os.path.expanduser(config.private_key_file)).read_text(),
        signing_algorithm=config.signing_algorithm,
    )
    return parameters.create_assertion_provider()
