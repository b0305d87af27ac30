"""`nod record`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(add_completion=False)


@app.command()
def record(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to save, as JSON Lines.")],
    agent: Annotated[
        list[str], typer.Argument(metavar="AGENT", help="The agent's command, after --.")
    ],
) -> None:
    """Save the traffic between an ACP client and any agent, with secrets redacted.

    Have the client start this in place of the agent. Play the file with
    nod scripted-agent --replay FILE.
    """
    from nod.acp.recording.recorder import Recorder
    from nod.cli.process.signals import run_until_signalled

    recorder = Recorder(file, agent)
    raise typer.Exit(run_until_signalled(recorder.run) or recorder.status)
