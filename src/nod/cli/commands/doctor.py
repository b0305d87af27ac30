"""`nod doctor`."""

import os

import typer

from nod.base.terminal_text import plain
from nod.cli.flags import ModelOption

app = typer.Typer(add_completion=False)

_MARKS = {"fine": ("✓", "green"), "warning": ("!", "yellow"), "problem": ("✗", "red")}
_EPILOG = """\b
Examples:
  nod doctor
  nod doctor --model ollama/qwen3
"""


@app.command(epilog=_EPILOG)
def doctor(ctx: typer.Context, model: ModelOption = None) -> None:
    """Check settings, credentials, saved data, MCP servers and programs.

    It starts the approved MCP servers, and sends nothing to a model. A problem makes it exit
    with 1.
    """
    import anyio

    from nod.cli.checkup import examine

    checks = anyio.run(examine, ctx.obj.choosing(model))
    for check in checks:
        mark, colour = _MARKS[check.verdict]
        mark = mark if os.environ.get("NO_COLOR") else typer.style(mark, fg=colour)
        words = plain(check.words).replace("\n", "\n" + " " * 12)
        typer.echo(f"{mark} {check.topic:<9} {words}")
    raise typer.Exit(any(check.verdict == "problem" for check in checks))
