"""`nod ask`."""

from typing import Annotated

import typer

from nod.cli.flags import (
    AllowOption,
    ContinueOption,
    Flags,
    HereOption,
    LogFileOption,
    ModelOption,
    ModeOption,
    ResumeOption,
)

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
    model: ModelOption = None,
    mode: ModeOption = None,
    allow: AllowOption = None,
    latest: ContinueOption = False,
    resume: ResumeOption = None,
    here: HereOption = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the outcome as one JSON object.")
    ] = False,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")] = False,
    log_file: LogFileOption = None,
) -> None:
    """Run one turn, and print the answer.

    The answer goes to standard output, and progress to standard error.
    """
    from nod.cli.asking.piped import gather_prompt
    from nod.cli.logs import log_to

    flags: Flags = ctx.obj.choosing(model, mode, allow, latest, resume, here)
    log_to(log_file)
    text = gather_prompt(prompt or [])

    from nod.cli.asking import run

    raise typer.Exit(run.ask(flags, text, as_json=as_json, quiet=quiet))
