"""`nod acp`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from nod.cli import flags

app = typer.Typer(add_completion=False)


@app.command()
@flags.with_agent_options(without=("mode", "allow", "deny"))
def acp(
    ctx: typer.Context,
    v2: Annotated[
        bool, typer.Option("--v2", help="Also offer version 2 of the protocol, which is a preview.")
    ] = False,
    log_file: Annotated[
        Path | None, typer.Option(metavar="PATH", help="An absolute path for diagnostics.")
    ] = None,
    # The terminal sign-in: a client can only add arguments to the command that it was given.
    login: Annotated[bool, typer.Option("--login", hidden=True)] = False,
    **options: Any,
) -> None:
    """Serve an editor over the Agent Client Protocol, on standard input and output.

    The current folder is the primary workspace.
    """
    if login:
        from nod.cli.commands.login import log_in

        log_in()
        return

    if log_file and not log_file.is_absolute():
        hint = f"must be an absolute path, such as {log_file.absolute()}"
        raise typer.BadParameter(hint, param_hint="--log-file")

    from nod.cli.acp_server import serve_stdio

    raise typer.Exit(serve_stdio(ctx.obj.merged(**options).agent, log_file, v2=v2))
