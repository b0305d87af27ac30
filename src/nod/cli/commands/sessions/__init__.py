"""`nod sessions`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import anyio
import typer

from nod.base.errors import NodError
from nod.base.terminal_text import one_line, plain, plain_json
from nod.cli.commands.sessions.listing import print_sessions
from nod.cli.commands.sessions.steps import step_lines
from nod.cli.process.streams import is_attended
from nod.cli.sessions import saved
from nod.config.home import default_home
from nod.system.private_files import open_private

_EPILOG = """\b
Examples:
  nod sessions list
  nod sessions search retry logic
  nod sessions show 3f2a --step 2.1      turn 2, step 1, as recorded
  nod sessions show 3f2a --html run.html
  nod sessions export 3f2a > run.jsonl
  nod sessions diff 3f2a
  nod sessions rewind 3f2a --turn 2      back to just before turn 2
"""

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    help="List, read, search, rewind, export, copy and delete saved sessions.",
    epilog=_EPILOG,
)


def _complete_id(incomplete: str) -> list[str]:
    return saved.ids_with_prefix(incomplete)


Id = Annotated[
    str,
    typer.Argument(metavar="ID", help="A session's id, or its start.", autocompletion=_complete_id),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Limit = Annotated[int, typer.Option(min=1, metavar="N", help="Show at most so many.")]


@app.command("list")
def list_sessions(as_json: AsJson = False, limit: Limit = 50) -> None:
    """List this folder's sessions, newest first."""
    print_sessions(None, limit, as_json=as_json)


@app.command()
def search(words: list[str], as_json: AsJson = False, limit: Limit = 20) -> None:
    """Find this folder's sessions in which one message holds every word."""
    if not print_sessions(" ".join(words), limit, as_json=as_json):
        raise typer.Exit(1)


@app.command()
def show(
    session: Id,
    step: Annotated[
        str | None, typer.Option(metavar="TURN.STEP", help="Print one step exactly as recorded.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a self-contained timeline.")
    ] = None,
) -> None:
    """Show a session as the terminal showed it. It may be open elsewhere."""
    if step is not None and html is not None:
        raise typer.BadParameter("give it or --html, not both.", param_hint="--step")
    entries, lines = saved.read(saved.resolve_id(session))
    if step is not None:
        _print_lines(step_lines(entries, lines, step))
    elif html is not None:
        from nod.cli.commands.sessions.html_view import render_html

        _save(html, render_html(entries, lines).encode(errors="replace"))
    else:
        from nod.cli.commands.sessions.text_view import print_session

        print_session(entries)


@app.command()
def diff(session: Id) -> None:
    """Print what a session has changed, as a unified diff. It may be open elsewhere."""
    from nod.cli.commands.sessions.rewinding import diff_saved

    patch = diff_saved(saved.resolve_id(session))
    typer.echo(plain(patch) if sys.stdout.isatty() else patch.encode(), nl=False)
    if not patch:
        typer.echo("The session has changed no file.", err=True)


@app.command()
def rewind(
    session: Id,
    turn: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Go back to just before this turn.")
    ] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Undo the last rewind instead.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite files that have changed since.")
    ] = False,
    only_files: Annotated[bool, typer.Option("--files", help="Keep the conversation.")] = False,
    only_conversation: Annotated[
        bool, typer.Option("--conversation", help="Keep the files as they are.")
    ] = False,
) -> None:
    """Take a session's files and conversation back to before a turn."""
    from nod.cli.commands.sessions.rewinding import rewind_saved

    if redo == (turn is not None):
        raise typer.BadParameter("give either it or --redo.", param_hint="--turn")
    if redo and (only_files or only_conversation):
        raise typer.BadParameter("it undoes a rewind whole.", param_hint="--redo")
    files, conversation = only_files or not only_conversation, only_conversation or not only_files
    work = partial(rewind_saved, files=files, conversation=conversation, force=force)
    typer.echo(plain(anyio.run(work, saved.resolve_id(session), turn)))


@app.command()
def export(
    session: Id,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it to a file.")
    ] = None,
) -> None:
    """Print a session's record as it is stored. It may be damaged."""
    content = saved.store().read(saved.resolve_id(session))
    if output is None:
        _print_lines([content.removesuffix(b"\n")])
    else:
        _save(output, content)


@app.command()
def delete(
    sessions: Annotated[list[str], typer.Argument(metavar="ID...", autocompletion=_complete_id)],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Delete sessions for good, with those of their child agents."""
    from nod import Agent

    ids = list(dict.fromkeys(map(saved.resolve_id, sessions)))
    if not yes and is_attended():
        typer.confirm(f"Delete {', '.join(ids)} for good?", abort=True, err=True)

    async def delete_each() -> None:
        async with Agent(personal=True) as agent:
            for session_id in ids:
                await agent.delete_session(session_id)
                typer.echo(f"Deleted {one_line(session_id)}")

    anyio.run(delete_each)


@app.command()
def copy(
    home: Annotated[
        Path | None,
        typer.Argument(exists=True, file_okay=False, help="By default $NOD_HOME or ~/.nod."),
    ] = None,
) -> None:
    """Copy a home's sessions, memories and tasks into $NOD_STORE. It is safe to repeat."""
    from nod.cli.commands.sessions.copying import copy_to_store

    raise typer.Exit(0 if copy_to_store(home or default_home()) else 1)


def _print_lines(lines: list[bytes]) -> None:
    """Print the bytes unchanged. A terminal gets the same JSON with control characters escaped."""
    for line in lines:
        typer.echo(plain_json(line.decode(errors="replace")) if sys.stdout.isatty() else line)


def _save(path: Path, content: bytes) -> None:
    if path.resolve().is_relative_to((default_home() / "sessions").resolve()):
        raise NodError(f"{path} is among the records. Choose another place.")
    with open_private(path, "wb") as file:
        file.write(content)
    typer.echo(f"Wrote {path}", err=True)
