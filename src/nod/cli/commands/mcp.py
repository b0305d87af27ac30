"""`nod mcp`."""

import os
import re
import shlex
from pathlib import Path
from typing import Annotated

import typer

from nod.base.errors import NodError, SettingsError
from nod.base.terminal_text import escape_invisible, plain
from nod.config import load_settings
from nod.config.home import default_home
from nod.config.mcp import (
    PROJECT_FILE,
    USER_FILE,
    ConfiguredServer,
    configured_servers,
    save_approval,
    variables_notice,
)
from nod_protocol.settings import StdioServer

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    help="List the MCP servers of the current folder, and choose which may start.",
)

Name = Annotated[str, typer.Argument(help=f"A server of {PROJECT_FILE}.")]


@app.command("list")
def list_servers() -> None:
    """Show each server, where it is from and whether it may start. Starts none."""
    servers, mistakes = _configured()
    rows = [(_escape(each.name), each.source, each.status, _describe(each)) for each in servers]
    width = max((len(row[0]) for row in rows), default=0)
    for name, source, standing, target in rows:
        typer.echo(f"{name:<{width}}  {source:<7}  {standing:<8}  {target}")
    for mistake in mistakes:
        typer.echo(plain(str(mistake)), err=True)
    if mistakes:
        raise typer.Exit(1)
    if not servers:
        user_file = default_home() / USER_FILE
        typer.echo(plain(f"There are no servers in {PROJECT_FILE} or {user_file}."))


@app.command()
def approve(name: Name) -> None:
    """Let a server of the project start, until its entry changes."""
    server = _save_approval(name, approved=True)
    typer.echo(f"Approved {_escape(name)} for new sessions: {_describe(server)}")


@app.command()
def reject(name: Name) -> None:
    """Keep a server of the project from starting, and from asking."""
    _save_approval(name, approved=False)
    typer.echo(f"Rejected {_escape(name)}. New sessions will not start it.")


def _configured() -> tuple[list[ConfiguredServer], list[SettingsError]]:
    home, cwd = default_home(), Path.cwd()
    return configured_servers(cwd, load_settings(home, cwd, os.environ, {}), home)


def _save_approval(name: str, *, approved: bool) -> ConfiguredServer:
    servers, mistakes = _configured()
    of_project = {each.name: each for each in servers if each.source == "project"}
    if name not in of_project:
        choices = f" It has: {', '.join(of_project)}." if of_project else ""
        absent = f"{Path.cwd() / PROJECT_FILE} has no usable server named {name!r}.{choices}"
        raise NodError("\n".join([absent, *map(str, mistakes)]))
    save_approval(default_home(), Path.cwd(), of_project[name], approved=approved)
    return of_project[name]


def _describe(server: ConfiguredServer) -> str:
    """Its command or URL. Of `env` and `headers`, only the names are shown."""
    entry = server.entry
    if isinstance(entry, StdioServer):
        target, label, names = shlex.join([entry.command, *entry.args]), "env", entry.env
    else:
        url = re.sub(r"(?<=://)[^/@]*(?=@)|(?<=\?).+", "…", entry.url)
        target, label, names = f"{entry.type} {url}", "headers", entry.headers
    target += f" ({label}: {', '.join(names)})" if names else ""
    return _escape(f"{target} {variables_notice(entry, os.environ)}".rstrip())


def _escape(text: str) -> str:
    return escape_invisible(text).replace("\n", "\\n").encode(errors="backslashreplace").decode()
