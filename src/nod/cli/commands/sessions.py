"""`nod sessions`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from nod.base.errors import NodError
from nod.base.terminal_text import is_attended, one_line, plain_json
from nod.config.home import default_home
from nod.system.private_files import open_private

_EPILOG = """\b
Examples:
  nod sessions list
  nod sessions search retry logic
  nod sessions show 3f2a --step 2.1      turn 2, step 1, as recorded
  nod sessions show 3f2a --html run.html
  nod sessions export 3f2a > run.jsonl
"""

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    help="List, read, search, export and delete saved sessions.",
    epilog=_EPILOG,
)


def _ids(incomplete: str) -> list[str]:
    from nod.cli import saved

    return saved.ids_starting(incomplete)


Id = Annotated[
    str, typer.Argument(metavar="ID", help="A session's id, or its start.", autocompletion=_ids)
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Limit = Annotated[int, typer.Option(min=1, metavar="N", help="Show at most so many.")]


@app.command("list")
def list_sessions(as_json: AsJson = False, limit: Limit = 50) -> None:
    """List this folder's sessions, newest first."""
    from nod.cli import listing

    listing.show(listing.newest, limit, as_json=as_json)


@app.command()
def search(words: list[str], as_json: AsJson = False, limit: Limit = 20) -> None:
    """Find this folder's sessions in which one message holds every word."""
    from nod.cli import listing

    if not listing.show(listing.matching(" ".join(words)), limit, as_json=as_json):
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
    from nod.cli import saved
    from nod.cli.timeline.steps import step_lines

    if step is not None and html is not None:
        raise typer.BadParameter("give it or --html, not both.", param_hint="--step")
    entries, lines = saved.read(saved.full_id(session))
    if step is not None:
        _print_lines(step_lines(entries, lines, step))
    elif html is not None:
        from nod.cli.timeline.page import page

        _save(html, page(entries, lines).encode(errors="replace"))
    else:
        from nod.cli.timeline.text import print_session

        print_session(entries)


@app.command()
def export(
    session: Id,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write it to a file.")
    ] = None,
) -> None:
    """Print a session's record as it is on disk. It may be damaged."""
    from nod.cli import saved

    content = saved.store().read(saved.full_id(session))
    if output is None:
        _print_lines([content.removesuffix(b"\n")])
    else:
        _save(output, content)


@app.command()
def delete(
    sessions: Annotated[list[str], typer.Argument(metavar="ID...", autocompletion=_ids)],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Delete sessions for good, with those of their child agents."""
    import anyio

    from nod.api.agent import Agent
    from nod.cli import saved

    ids = list(dict.fromkeys(map(saved.full_id, sessions)))
    if not yes and is_attended():
        typer.confirm(f"Delete {', '.join(ids)} for good?", abort=True, err=True)

    async def delete_each() -> None:
        async with Agent(personal=True) as agent:
            for session_id in ids:
                await agent.delete_session(session_id)
                typer.echo(f"Deleted {one_line(session_id)}")

    anyio.run(delete_each)


def _print_lines(lines: list[bytes]) -> None:
    """Byte for byte, but for a terminal, which gets the same JSON with more escapes."""
    for line in lines:
        typer.echo(plain_json(line.decode(errors="replace")) if sys.stdout.isatty() else line)


def _save(path: Path, content: bytes) -> None:

    if path.resolve().is_relative_to((default_home() / "sessions").resolve()):
        raise NodError(f"{path} is among the records. Choose another place.")
    with open_private(path, "wb") as file:
        file.write(content)
    typer.echo(f"Wrote {path}", err=True)
