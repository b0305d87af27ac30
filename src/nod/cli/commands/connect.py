"""`nod connect`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from nod.serve import TOKEN_VARIABLE, checked_token, require_extra

app = typer.Typer(add_completion=False)


@app.command()
def connect(
    ctx: typer.Context,
    url: Annotated[str, typer.Argument(metavar="URL", help="Such as https://nod.example.com/acp.")],
    token_from: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, metavar="PATH", help="A file with the token."),
    ] = None,
    cwd: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="The server's folder to work in, not the editor's."),
    ] = None,
    no_mcp: Annotated[
        bool, typer.Option("--no-mcp", help="Do not pass on the editor's MCP servers.")
    ] = False,
    allow_plain: Annotated[
        bool, typer.Option("--allow-plain", help="Send the token to another machine with no TLS.")
    ] = False,
) -> None:
    """Let an editor use a remote nod, through standard input and output.

    The token is $NOD_SERVE_TOKEN.
    """
    require_extra()
    from nod.cli.process.signals import run_until_signalled
    from nod.serve.connecting import pipe, websocket_url

    target = websocket_url(url, allow_plain=allow_plain)
    token = (
        token_from.read_text("utf-8-sig", "replace") if token_from else os.getenv(TOKEN_VARIABLE)
    )
    if not token:
        ctx.fail(f"There is no token. Set {TOKEN_VARIABLE}, or give --token-from.")
    token = checked_token(token, "The token")
    replacements: dict[str, object] = {"cwd": cwd} if cwd else {}
    if no_mcp:
        replacements["mcpServers"] = []
    raise typer.Exit(run_until_signalled(partial(pipe, target, token, replacements)))
