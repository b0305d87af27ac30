"""`nod doctor`."""

import os

import anyio
import typer

from nod.base.terminal_text import plain
from nod.cli.flags import ModelOption

app = typer.Typer(add_completion=False)

_MARKS = {
    "fine": ("✓", "green"),
    "unused": ("-", None),
    "warning": ("!", "yellow"),
    "problem": ("✗", "red"),
}
_EPILOG = """\b
Examples:
  nod doctor
  nod doctor --model ollama/qwen3
"""


@app.command(epilog=_EPILOG)
def doctor(ctx: typer.Context, model: ModelOption = None) -> None:
    """Check settings, credentials, instructions, skills, MCP servers and programs.

    It starts the approved MCP servers, and sends nothing to a model. A problem makes it exit
    with 1.
    """
    from nod.cli.commands.doctor.checks import run_checks

    checks = anyio.run(run_checks, ctx.obj.merged(model))
    for check in checks:
        mark, colour = _MARKS[check.verdict]
        mark = mark if os.environ.get("NO_COLOR") else typer.style(mark, fg=colour)
        message = plain(check.message).replace("\n", "\n" + " " * 15)
        typer.echo(f"{mark} {check.topic:<12} {message}")
    raise typer.Exit(any(check.verdict == "problem" for check in checks))
