"""`nod mcp`."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import anyio
import typer

from nod.base.errors import NodError, SettingsError
from nod.base.terminal_text import escaped_line, plain
from nod.cli.flags import Flags
from nod.config import load_settings
from nod.config.home import default_home
from nod.config.mcp import (
    PROJECT_FILE,
    USER_FILE,
    ConfiguredServer,
    configured_servers,
    editing_servers,
    expand,
    referenced_variables,
    save_approval,
)
from nod_protocol.settings import McpServer, RemoteServer, StdioServer

if TYPE_CHECKING:
    from nod.tools.mcp.login import Login

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    help="Add and list MCP servers, choose which may start, and sign in to them.",
)

Name = Annotated[str, typer.Argument(help=f"A server of {PROJECT_FILE}.")]
Remote = Annotated[str, typer.Argument(help="A server's name, or its URL.")]
InProject = Annotated[
    bool, typer.Option("--project", help=f"Change this folder's {PROJECT_FILE}, not your own file.")
]


@app.command("list")
def list_servers() -> None:
    """Show each server, where it is from and whether it may start. Starts none."""
    servers, mistakes = _configured()
    width = max((len(escaped_line(each.name)) for each in servers), default=0)
    for each in servers:
        name, target = escaped_line(each.name), each.describe(os.environ)
        typer.echo(f"{name:<{width}}  {each.source:<7}  {each.status:<8}  {target}")
    for mistake in mistakes:
        typer.echo(plain(str(mistake)), err=True)
    if mistakes:
        raise typer.Exit(1)
    if not servers:
        typer.echo(plain(f"There are no servers in {PROJECT_FILE} or {_file(project=False)}."))


@app.command()
def add(
    name: str,
    target: Annotated[list[str], typer.Argument(help="A URL, or `--` and a command.")],
    project: InProject = False,
    env: Annotated[list[str] | None, typer.Option("--env", "-e", metavar="NAME=VALUE")] = None,
    header: Annotated[
        list[str] | None, typer.Option("--header", "-H", metavar="'NAME: VALUE'")
    ] = None,
) -> None:
    """Add a server. Write a secret as '${VARIABLE}', to keep it out of the file."""
    entry: McpServer
    if is_remote := _is_url(target[0]):
        entry = RemoteServer(url=target[0], headers=_pairs(header, ":", "--header"))
    else:
        entry = StdioServer(command=target[0], args=target[1:], env=_pairs(env, "=", "--env"))
    if (env or target[1:]) if is_remote else header:
        raise NodError("A URL starts with https:// and takes only --header. A command takes --env.")
    if not (name.strip() and target[0].strip()):
        raise NodError("Give the server a name, and a URL or a command.")
    if project and _holds_secret(entry):
        advice = "Write it as '${VARIABLE}', or leave out --project"
        raise NodError(f"That holds a secret, and {PROJECT_FILE} is often committed. {advice}.")
    path = _file(project=project)
    with editing_servers(default_home(), path) as servers:
        if name in servers:
            raise NodError(f"{path} has a server named {name!r} already. Remove it first.")
        servers[name] = {key: value for key, value in entry.model_dump().items() if value}
    if project:
        _save_approval(name, approved=True)
    where = "sessions in this folder" if project else "terminal sessions"
    typer.echo(plain(f"Added {escaped_line(name)} to {path}. New {where} will use it."))


@app.command()
def remove(name: str, project: InProject = False) -> None:
    """Remove a server from its file."""
    path = _file(project=project)
    with editing_servers(default_home(), path) as servers:
        if name not in servers:
            choices = f" It has: {', '.join(servers)}." if servers else ""
            other = "" if project else f" For {PROJECT_FILE}, add --project."
            raise NodError(f"{path} has no server named {name!r}.{choices}{other}")
        del servers[name]
    typer.echo(plain(f"Removed {escaped_line(name)} from {path}."))


@app.command()
def approve(name: Name) -> None:
    """Let a server of the project start, until its entry changes."""
    server = _save_approval(name, approved=True)
    typer.echo(f"Approved {escaped_line(name)} for new sessions: {server.describe(os.environ)}")


@app.command()
def reject(name: Name) -> None:
    """Keep a server of the project from starting, and from asking."""
    _save_approval(name, approved=False)
    typer.echo(f"Rejected {escaped_line(name)}. New sessions will not start it.")


@app.command()
def login(
    server: Remote,
    scope: Annotated[list[str] | None, typer.Option(help="A scope to ask for as well.")] = None,
    browser: Annotated[
        bool, typer.Option(help="Without it, sign in on any machine and paste the result here.")
    ] = True,
) -> None:
    """Sign in to a remote server with OAuth."""
    signing = _login(server)
    challenge = signing.for_scopes(scope or ())
    if browser:
        anyio.run(signing.in_browser, challenge)
    else:
        link = anyio.run(signing.begin, challenge)
        typer.echo(plain(f"Open this in any browser, and sign in: {link}"))
        address = typer.prompt("It ends on a page that does not load. Paste that page's address")
        anyio.run(signing.finish, address)
    typer.echo("Signed in.")


@app.command()
def logout(server: Remote) -> None:
    """Delete a remote server's tokens, and have them revoked."""
    typer.echo(anyio.run(_login(server).log_out))


def _file(*, project: bool) -> Path:
    return Path.cwd() / PROJECT_FILE if project else default_home() / USER_FILE


def _is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _holds_secret(entry: McpServer) -> bool:
    from nod.tools.mcp.credentials import entry_secrets

    blanks = dict.fromkeys(referenced_variables(entry, {}), "")
    return bool(entry_secrets(expand(entry, blanks, Path.cwd())))


def _pairs(given: list[str] | None, sign: str, flag: str) -> dict[str, str]:
    pairs = [each.partition(sign) for each in given or ()]
    if not all(found and re.fullmatch(r"[\w.-]+", name) for name, found, _ in pairs):
        raise NodError(f"Write each {flag} as a name, then {sign!r}, then its value.")
    return {name: value.strip() if sign == ":" else value for name, _, value in pairs}


def _configured() -> tuple[list[ConfiguredServer], list[SettingsError]]:
    home, cwd = default_home(), Path.cwd()
    return configured_servers(cwd, load_settings(home, cwd, os.environ), home)


def _save_approval(name: str, *, approved: bool) -> ConfiguredServer:
    servers, mistakes = _configured()
    of_project = {each.name: each for each in servers if each.source == "project"}
    if name not in of_project:
        choices = f" It has: {', '.join(of_project)}." if of_project else ""
        absent = f"{Path.cwd() / PROJECT_FILE} has no usable server named {name!r}.{choices}"
        raise NodError("\n".join([absent, *map(str, mistakes)]))
    save_approval(default_home(), Path.cwd(), of_project[name], approved=approved)
    return of_project[name]


def _login(name: str) -> "Login":
    from nod.tools.mcp.login import Login

    home, cwd = default_home(), Path.cwd()
    if _is_url(name):
        return Login(RemoteServer(url=name), cwd, home)
    servers, mistakes = _configured()
    named = [each for each in servers if each.name == name]
    if not named:
        absent = f"There is no server named {name!r}. For one of an editor's, give its URL."
        raise NodError("\n".join([absent, *map(str, mistakes)]))
    if (server := named[-1]).status != "approved":
        raise NodError(f"That server is {server.status}. {server.how_to_approve}")
    keys = Flags().catalog().key_variables()
    environ = {key: value for key, value in os.environ.items() if key not in keys}
    return Login(expand(server.entry, environ, cwd), cwd, home)
