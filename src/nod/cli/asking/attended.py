"""Questions on the terminal, a line at a time. Nothing is loaded before one is due."""

import os
import sys
import termios
from dataclasses import dataclass
from typing import TYPE_CHECKING

import anyio
import typer

from nod.cli.floor import Floor
from nod.engine import Answers
from nod_protocol.record import Approval, ApprovalRequest, Questionnaire

if TYPE_CHECKING:
    from rich.console import RenderableType

    from nod.cli.drawing.dialogs import Dialogs


@dataclass(frozen=True)
class Attended:
    floor: Floor

    async def approve(self, request: ApprovalRequest) -> Approval:
        async with self.floor.taken():
            return await _dialogs().approve(request)

    async def question(self, questionnaire: Questionnaire) -> Answers:
        async with self.floor.taken():
            return await _dialogs().question(questionnaire)


def _dialogs() -> "Dialogs":
    from nod.cli.drawing.dialogs import Dialogs

    return Dialogs(_show, _read)


def _show(drawing: "RenderableType") -> None:
    from nod.cli.drawing.paint import Painter

    typer.echo(Painter(sys.stderr).paint(drawing), err=True, nl=False)


async def _read(prompt: str, fresh: bool) -> str | None:
    keyboard = sys.stdin.fileno()
    if fresh:
        termios.tcflush(keyboard, termios.TCIFLUSH)
    typer.echo(f"{prompt} ", err=True, nl=False)
    await anyio.wait_readable(keyboard)
    return os.read(keyboard, 1 << 16).decode(errors="replace") or None
