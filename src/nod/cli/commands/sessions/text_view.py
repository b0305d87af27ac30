"""Prints a session as the chat showed it, with the number and the cost of each step."""

import sys
from collections.abc import Sequence
from functools import partial

import typer

from nod.base import json_text
from nod.cli.commands.sessions.steps import format_spending, rewound_turns, split_turns
from nod.cli.display.events import Note
from nod.cli.display.formatting import format_path
from nod.cli.rendering.renderer import Renderer, wrapped
from nod.cli.rendering.transcript import Transcript
from nod_protocol import Model
from nod_protocol.record import Entry, Envelope, SessionStart


def print_session(entries: Sequence[Entry[Model]]) -> None:
    transcript = Transcript(Renderer(sys.stdout), partial(typer.echo, nl=False))
    start = entries[0].data
    assert isinstance(start, SessionStart)
    heading = f"Session {start.session_id}\nBegun {entries[0].time} in {format_path(start.cwd)}"
    transcript.print(wrapped(heading, "bold"), no_gap=True)
    rewound = rewound_turns(entries)
    for turn in split_turns(entries):
        if turn.turn in rewound:
            cost = format_spending(turn.entries)
            transcript.print(wrapped(f"── turn {turn.turn} was rewound · {cost}", "dim"))
            continue
        for section in turn.sections:
            if section.step:
                cost = format_spending(section.entries)
                transcript.print(wrapped(f"── step {section.step} · {cost}", "dim"))
            for entry in section.entries:
                transcript.replay([entry])
                if isinstance(entry.data, Envelope):  # A kind of another program's.
                    recorded = json_text.dumps(entry.data.data).decode()
                    transcript.show(Note(f"{entry.kind} {recorded}"))
    for tracked in transcript.translator.running:
        transcript.print(wrapped(f"… {tracked.title} has no result yet.", "warning"))
