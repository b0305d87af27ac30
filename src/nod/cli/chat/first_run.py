"""When no model is selected, offers sign-in and explains how to start a local server."""

import shutil
import sys
import textwrap

import typer

from nod.base.errors import NodError
from nod.base.terminal_text import plain
from nod.cli.flags import Flags
from nod.providers.registry.local_servers import HOW_TO_START


def offer_sign_in(flags: Flags) -> None:
    """Ask until a model is selected, or the user would rather go on without one."""
    if flags.model or flags.latest or flags.picks_session or flags.resume is not None:
        return
    if (catalog := flags.catalog()).default():
        return
    from nod.cli.commands.login import log_in

    _print_wrapped(f"nod needs a model. A hosted one needs its provider's key.\n\n{HOW_TO_START}\n")
    while not catalog.default():
        _print_wrapped(f"Providers: {', '.join(catalog.providers)}")
        typer.echo("Sign in to (Enter skips): ", nl=False)
        if not (name := sys.stdin.readline().strip()):
            return
        try:
            log_in(name)
        except NodError as error:
            _print_wrapped(str(error))
        typer.echo()


def _print_wrapped(text: str) -> None:
    width = shutil.get_terminal_size().columns
    for line in plain(text).split("\n"):
        typer.echo(textwrap.fill(line, width, subsequent_indent="  ", break_on_hyphens=False))
