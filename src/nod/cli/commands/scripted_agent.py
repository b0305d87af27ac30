"""`nod scripted-agent`."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(add_completion=False)


@app.command()
def scripted_agent(
    pause: Annotated[
        float, typer.Option(min=0, metavar="S", help="Seconds between two updates.")
    ] = 0.05,
    protocol: Annotated[
        int, typer.Option(min=1, max=2, metavar="N", help="The version of ACP to speak.")
    ] = 1,
    replay: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Play the agent's side of a file from nod record."),
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Replay: save where the client departed, as JSON Lines."),
    ] = None,
    wait: Annotated[
        float,
        typer.Option(
            min=0, metavar="S", help="Replay: seconds to wait for a cancel or the like in a turn."
        ),
    ] = 5,
    allow_terminals: Annotated[
        bool, typer.Option("--allow-terminals", help="Replay: have the client run commands.")
    ] = False,
    allow_outside: Annotated[
        bool, typer.Option("--allow-outside", help="Replay: have it use files outside its folders.")
    ] = False,
    allow_extensions: Annotated[
        bool, typer.Option("--allow-extensions", help="Replay: send it methods that ACP lacks.")
    ] = False,
) -> None:
    """Be an ACP agent with no model, which shows a client every kind of update."""
    if replay:
        from nod.acp.recording.guard import Guard
        from nod.cli.replay import replay_on_stdio

        guard = Guard(allow_terminals, allow_outside, allow_extensions)
        raise typer.Exit(replay_on_stdio(replay, guard, report, pause=pause, patience=wait))
    if report or allow_terminals or allow_outside or allow_extensions:
        raise typer.BadParameter("--report and the --allow flags go with --replay FILE.")

    import anyio

    anyio.run(import_module(f"nod_conformance.clients.v{protocol}.demo").serve, pause)
