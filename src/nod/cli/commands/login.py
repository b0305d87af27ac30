"""`nod login`."""

import sys
from collections.abc import Awaitable, Mapping
from contextlib import aclosing
from typing import Annotated, TypeVar

import anyio
import typer

from nod.base.errors import SettingsError
from nod.base.terminal_text import plain
from nod.cli.flags import Flags
from nod.config.credentials import CredentialFile
from nod.config.home import default_home
from nod.providers import ModelError
from nod.providers.auth.login import served_models, sign_in
from nod.providers.auth.provider import Provider
from nod.providers.registry.local_servers import LOCAL_SERVERS
from nod.providers.registry.provider_rows import CUSTOM, DATAMIND
from nod_protocol.record import Code
from nod_protocol.settings import Credential

_MAX_KEY_CHARACTERS = 16_384

T = TypeVar("T")

app = typer.Typer(add_completion=False)


@app.command()
def login(
    ctx: typer.Context,
    provider: Annotated[str | None, typer.Argument(help="Asked for if it is left out.")] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The server, ending in /v1.")
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", metavar="ID", help="The model of new sessions.")
    ] = None,
) -> None:
    """Sign in to a model provider, and make it the default.

    A key is read from a hidden prompt, or from standard input.
    """
    log_in(provider, url=url, model=model or ctx.obj.model)


def log_in(
    provider: str | None = None, *, url: str | None = None, model: str | None = None
) -> None:
    """Ask in the terminal for whatever is not given, and save it. Raises `NodError`."""
    catalog = Flags().catalog()
    before = CredentialFile(default_home()).read()
    access = _choose_provider(catalog.providers, provider)
    name = access.name
    old = before.get(name, Credential())
    is_local = name in LOCAL_SERVERS
    given = Credential(
        base_url=_server_url(access, url, old),
        key=None if name == DATAMIND or (is_local and sys.stdin.isatty()) else _read_key(access),
        model=model.removeprefix(f"{name}/") if model else None if url else old.model,
    )
    if is_local and not model:
        given = _with_local_model(access, given)
    _run(access, sign_in(access, given, _show_device_code if name == DATAMIND else None))
    default = catalog.default()
    typer.echo(f"Signed in to {name}.")
    if default and default.startswith(f"{name}/"):
        typer.echo(plain(f"New sessions use {default}."))
    elif default:
        typer.echo(plain(f"New sessions still use {default}, by your settings or environment."))
    else:
        typer.echo("Its server could not be reached, or listed no model.")
        typer.echo(f"Sign in again when it has one, or name one: nod login {name} --model ID")
    if access.key_in_environment:
        typer.echo(f"{access.row.key_variable} is set, and wins over the saved key.")


def _run(access: Provider, work: Awaitable[T]) -> T:
    """Run one step in its own event loop. Prompts stay outside it, so Ctrl-C ends them at once."""

    async def run() -> T:
        async with aclosing(access.connections):
            return await work

    return anyio.run(run)


def _with_local_model(access: Provider, given: Credential) -> Credential:
    """Choose a model that the server lists. Asks for a key only if the server needs one."""
    server = LOCAL_SERVERS[access.name]
    try:
        ids = _run(access, served_models(access, given))
    except ModelError as error:
        if error.code != Code.PROVIDER_AUTH:
            raise SettingsError(f"{error.message} To start it: {server.start}.") from None
        if not (sys.stdin.isatty() and (key := _read_key(access))):
            raise SettingsError(error.message) from None
        return _with_local_model(access, given.model_copy(update={"key": key}))
    if not ids:
        raise SettingsError(f"{server.title} has no model yet. To serve one: {server.start}.")
    model = given.model if given.model and given.model in ids else ids[0]
    if len(ids) > 1 and sys.stdin.isatty():
        numbered = {str(number): each for number, each in enumerate(ids, start=1)}
        typer.echo(plain("\n".join(f"{number:>3}  {each}" for number, each in numbered.items())))
        default, model = str(ids.index(model) + 1), ""
        while model not in ids:
            answer = typer.prompt("Model", default=default).strip()
            model = numbered.get(answer, answer)
    return given.model_copy(update={"model": model})


def _choose_provider(providers: Mapping[str, Provider], name: str | None) -> Provider:
    names = ", ".join(providers)
    if name is None and not sys.stdin.isatty():
        raise SettingsError(f"Name the provider, as in `nod login openai`. Choose from: {names}.")
    name = name or typer.prompt(f"Provider ({names})").strip()
    if name not in providers:  # It is not repeated, since it may be a key in the wrong place.
        raise SettingsError(f"There is no such provider. Choose from: {names}.")
    return providers[name]


def _server_url(access: Provider, url: str | None, old: Credential) -> str | None:
    name, known = access.name, access.row.base_url
    if url and known and url.rstrip("/") != known.rstrip("/"):
        setting = f"the setting providers.{name}.base_url"
        where = "NOD_BASE_URL" if name == CUSTOM else access.url_variable or setting
        raise SettingsError(f"{name} has another server already. Change it with {where}.")
    if known:
        # Bind the saved key to this server, since the variable may be unset later.
        return known if name == CUSTOM or access.url_variable else None
    if (url := url or old.base_url) or access.default_url:
        return url
    if not sys.stdin.isatty():
        raise SettingsError(f"Name the server: nod login {name} --url URL")
    return str(typer.prompt("Server URL, ending in /v1")).strip()


def _read_key(access: Provider) -> str | None:
    is_needed = access.row.key_variable and access.name != CUSTOM
    if sys.stdin.isatty():
        question = f"API key for {access.name}{'' if is_needed else ', if it needs one'}"
        key = typer.prompt(question, hide_input=True, default="", show_default=False)
    else:
        key = sys.stdin.buffer.read(_MAX_KEY_CHARACTERS + 1).decode("utf-8-sig", "replace")
    if len(key) > _MAX_KEY_CHARACTERS:
        raise SettingsError(f"That is not a key: it has over {_MAX_KEY_CHARACTERS:,} characters.")
    if is_needed and not key.strip():
        raise SettingsError("No key was given, so nothing has changed.")
    return str(key).strip() or None


def _show_device_code(page: str, code: str) -> None:
    typer.echo(plain(f"Open {page} and enter the code {code}"))
