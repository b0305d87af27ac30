"""Prints a session as the chat showed it, with the number and the cost of each step."""

import sys
from collections.abc import Sequence
from functools import partial

import typer

from nod.cli.commands.sessions.steps import format_cost, split_turns
from nod.cli.display.formatting import format_path
from nod.cli.rendering.renderer import Renderer, wrapped
from nod.cli.rendering.transcript import Transcript
from nod_protocol import Model
from nod_protocol.record import Entry, SessionStart


def print_session(entries: Sequence[Entry[Model]]) -> None:
    transcript = Transcript(Renderer(sys.stdout), partial(typer.echo, nl=False))
    start = entries[0].data
    assert isinstance(start, SessionStart)
    heading = f"Session {start.session_id}\nBegun {entries[0].time} in {format_path(start.cwd)}"
    transcript.print(wrapped(heading, "bold"), no_gap=True)
    for turn in split_turns(entries):
        for section in turn.sections:
            if section.step:
                cost = format_cost(section.entries)
                transcript.print(wrapped(f"── step {section.step} · {cost}", "dim"))
            transcript.replay(section.entries)
    for tracked in transcript.translator.running:
        transcript.print(wrapped(f"… {tracked.title} has no result yet.", "warning"))
