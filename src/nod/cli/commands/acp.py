"""`nod acp`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from nod.cli import flags

app = typer.Typer(add_completion=False)


@app.command()
def acp(
    ctx: typer.Context,
    model: flags.ModelOption = None,
    plan: flags.PlanOption = False,
    sandbox: flags.SandboxOption = False,
    max_steps: flags.MaxStepsOption = None,
    max_requests: flags.MaxRequestsOption = None,
    max_tokens: flags.MaxTokensOption = None,
    max_cost: flags.MaxCostOption = None,
    max_seconds: flags.MaxSecondsOption = None,
    v2: Annotated[
        bool, typer.Option("--v2", help="Also offer version 2 of the protocol, which is a preview.")
    ] = False,
    log_file: Annotated[
        Path | None, typer.Option(metavar="PATH", help="An absolute path for diagnostics.")
    ] = None,
    # The terminal sign-in: a client can only add arguments to the command that it was given.
    login: Annotated[bool, typer.Option("--login", hidden=True)] = False,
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

    given: flags.Flags = ctx.obj.restricted(
        plan=plan,
        sandbox=sandbox,
        steps=max_steps,
        requests=max_requests,
        tokens=max_tokens,
        cost=max_cost,
        seconds=max_seconds,
    )
    raise typer.Exit(serve_stdio(partial(given.agent, model=model), log_file, v2=v2))
