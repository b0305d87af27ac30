"""Lends the terminal to another program: the user's editor, or `nod login`."""

import os
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path

import anyio
from prompt_toolkit.application import in_terminal

from nod.base.errors import NodError
from nod.base.terminal_text import plain
from nod.cli.process.signals import interrupts_ignored


async def run_in_foreground(command: Sequence[str]) -> int:
    """Gives its exit code. A turn goes on meanwhile, and its output is printed afterwards."""
    async with in_terminal():
        with interrupts_ignored():
            ran = await anyio.run_process(command, stdout=None, stderr=None, check=False)
    return ran.returncode


async def edit_in_editor(text: str) -> str:
    """The text as the user saves it in `$VISUAL` or `$EDITOR`."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="nod-") as folder:
        (path := Path(folder, "message.md")).write_text(text, "utf-8", "replace")
        try:
            code = await run_in_foreground([*shlex.split(editor), str(path)])
        except (OSError, ValueError):
            raise NodError(f"The editor {editor!r} cannot start. Name one in $EDITOR.") from None
        if code:
            raise NodError("The editor ended with an error, so the message is as it was.")
        return plain(path.read_text("utf-8-sig", "replace")).rstrip("\n")
