"""Asks the user on the terminal, a line at a time. rich is imported at the first question."""

import os
import sys
import termios
from dataclasses import dataclass
from typing import TYPE_CHECKING

import anyio
import typer

from nod.cli.display.screen_lock import ScreenLock
from nod.engine import Answers
from nod_protocol.record import Approval, ApprovalRequest, Questionnaire

if TYPE_CHECKING:
    from rich.console import RenderableType

    from nod.cli.rendering.dialogs import Dialogs


@dataclass(frozen=True)
class InteractiveUser:
    screen: ScreenLock

    async def approve(self, request: ApprovalRequest) -> Approval:
        async with self.screen.hold():
            return await _dialogs().approve(request)

    async def question(self, questionnaire: Questionnaire) -> Answers:
        async with self.screen.hold():
            return await _dialogs().question(questionnaire)


def _dialogs() -> "Dialogs":
    from nod.cli.rendering.dialogs import Dialogs

    return Dialogs(_show, _read)


def _show(renderable: "RenderableType") -> None:
    from nod.cli.rendering.renderer import Renderer

    typer.echo("\n".join(Renderer(sys.stderr).lines(renderable)), err=True)


async def _read(prompt: str, ignore_typeahead: bool) -> str | None:
    keyboard = sys.stdin.fileno()
    if ignore_typeahead:
        termios.tcflush(keyboard, termios.TCIFLUSH)
    typer.echo(f"{prompt} ", err=True, nl=False)
    await anyio.wait_readable(keyboard)
    return os.read(keyboard, 1 << 16).decode(errors="replace") or None
