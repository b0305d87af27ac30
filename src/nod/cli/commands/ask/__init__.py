"""`nod ask`. With its output piped, it imports neither rich nor prompt-toolkit."""

from pathlib import Path
from typing import Annotated, Any

import typer

from nod.cli import flags
from nod.cli.commands.ask.prompt import read_question
from nod.cli.process.logs import set_up_logging

app = typer.Typer(add_completion=False)

_EPILOG = """\b
Examples:
  nod ask "where is the retry logic?"
  git diff | nod ask "review this change"
  nod ask --allow edit --allow write --allow 'bash(pytest *)' "fix the tests"
  nod ask --continue --json "and the docs?"
  nod ask --sandbox --mode code --max-cost 2 --jsonl "fix the tests"
  nod ask --output-schema todos.json "list the TODO comments"

\b
Exit codes:
  0  answered           3  answered, but a call needed an approval
  1  failed             4  cut short by a budget, a limit or a refusal
  2  wrong usage      130  interrupted
"""


@app.command(epilog=_EPILOG)
@flags.with_agent_options()
def ask(
    ctx: typer.Context,
    prompt: Annotated[
        list[str] | None,
        typer.Argument(metavar="PROMPT", help="Piped input is added to it; - reads a terminal."),
    ] = None,
    system_prompt: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Add this to nod's system prompt.")
    ] = None,
    images: Annotated[
        list[Path] | None, typer.Option("--image", metavar="FILE", help="Attach an image.")
    ] = None,
    latest: flags.ContinueOption = False,
    resume: Annotated[
        str | None, typer.Option("--resume", "-r", metavar="ID", help="Go on with that session.")
    ] = None,
    here: flags.HereOption = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the outcome as one JSON object.")
    ] = False,
    as_jsonl: Annotated[
        bool, typer.Option("--jsonl", help="Print each event as a JSON line, then the outcome.")
    ] = False,
    output_schema: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Answer in JSON that fits this schema.")
    ] = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")] = False,
    log_file: flags.LogFileOption = None,
    **options: Any,
) -> None:
    """Run one turn, and print the answer.

    The answer goes to standard output, and progress to standard error.
    """
    given = ctx.obj.resuming(latest, resume, here).merged(**options)
    if as_json and as_jsonl:
        raise typer.BadParameter("give it or --json, not both.", param_hint="--jsonl")
    set_up_logging(log_file)
    question = read_question(prompt or [], images or [], output_schema, system_prompt)

    from nod.cli.commands.ask import run

    form: run.Form = "jsonl" if as_jsonl else "json" if as_json else "text"
    raise typer.Exit(run.ask(given, question, form, quiet=quiet))
