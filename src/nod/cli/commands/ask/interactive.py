"""Asks the user on the terminal, a line at a time."""

import os
import sys
import termios

import anyio
import typer
from rich.console import RenderableType

from nod.cli.display.screen_lock import ScreenLock
from nod.cli.rendering.dialogs import Dialogs
from nod.cli.rendering.renderer import Renderer


def terminal_dialogs(screen: ScreenLock) -> Dialogs:
    return Dialogs(screen, _show, _read)


def _show(renderable: RenderableType) -> None:
    typer.echo("\n".join(Renderer(sys.stderr).lines(renderable)), err=True)


async def _read(prompt: str, ignore_typeahead: bool) -> str | None:
    keyboard = sys.stdin.fileno()
    if ignore_typeahead:
        termios.tcflush(keyboard, termios.TCIFLUSH)
    typer.echo(f"{prompt} ", err=True, nl=False)
    try:
        await anyio.wait_readable(keyboard)
    except anyio.get_cancelled_exc_class():
        typer.echo(err=True)  # No Enter has ended the line.
        raise
    return os.read(keyboard, 1 << 16).decode(errors="replace") or None
