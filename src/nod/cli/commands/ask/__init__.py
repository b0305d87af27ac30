"""`nod ask`. With its output piped, it imports neither rich nor prompt-toolkit."""

from typing import Annotated

import typer

from nod.cli import flags
from nod.cli.commands.ask.prompt import read_prompt
from nod.cli.process.logs import set_up_logging

app = typer.Typer(add_completion=False)

_EPILOG = """\b
Examples:
  nod ask "where is the retry logic?"
  git diff | nod ask "review this change"
  nod ask --allow edit --allow write --allow 'bash(pytest *)' "fix the tests"
  nod ask --continue --json "and the docs?"

\b
Exit codes:
  0  answered           3  answered, but a call needed an approval
  1  failed             4  cut short by a limit or a refusal
  2  wrong usage      130  interrupted
"""


@app.command(epilog=_EPILOG)
def ask(
    ctx: typer.Context,
    prompt: Annotated[
        list[str] | None,
        typer.Argument(metavar="PROMPT", help="Piped input is added to it; - reads a terminal."),
    ] = None,
    model: flags.ModelOption = None,
    mode: flags.ModeOption = None,
    allow: flags.AllowOption = None,
    latest: flags.ContinueOption = False,
    resume: flags.ResumeOption = None,
    here: flags.HereOption = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the outcome as one JSON object.")
    ] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")] = False,
    log_file: flags.LogFileOption = None,
) -> None:
    """Run one turn, and print the answer.

    The answer goes to standard output, and progress to standard error.
    """
    given = ctx.obj.merged(model, mode, allow, latest, resume, here)
    set_up_logging(log_file)
    text = read_prompt(prompt or [])

    from nod.cli.commands.ask import run

    raise typer.Exit(run.ask(given, text, as_json=as_json, quiet=quiet))
