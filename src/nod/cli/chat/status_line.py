"""The status line under the prompt."""

from functools import lru_cache
from pathlib import PurePath

from rich.cells import cell_len

from nod import Session
from nod.base.terminal_text import one_line
from nod.cli.display.formatting import format_usage, plural
from nod.record.conversation import counted
from nod.record.rewinds import without_rewound
from nod.record.state import total_usage
from nod_protocol import Model
from nod_protocol.record import AssistantMessage, Entry


def status_lines(session: Session, width: int) -> list[str]:
    """The choices that hold, then what is spent. They take more lines where one is too narrow."""
    jobs = sum(job.running for job in session.jobs)
    facts = [
        model_name(session.model),
        session.effort and f"{session.effort} effort",
        f"{session.mode} mode",
        session.planning and "planning",
        session.sandboxed and "sandbox",
        session.preset not in (None, "standard") and one_line(f"{session.preset} preset"),
        jobs and plural(jobs, "job"),
        *_spending(session, len(session.entries)),
    ]
    lines: list[str] = []
    for fact in map(str, filter(None, facts)):
        if lines and cell_len(longer := f"{lines[-1]} · {fact}") <= width:
            lines[-1] = longer
        else:
            lines.append(fact)
    return lines


@lru_cache(maxsize=1)
def _spending(session: Session, entry_count: int) -> tuple[str | None, str]:
    """It reads the whole record, so it is not worked out again for each frame."""
    entries = list(session.entries)
    return _how_full(entries), format_usage(total_usage(entries), session.cost)


def _how_full(entries: list[Entry[Model]]) -> str | None:
    latest = (each.data for each in reversed(without_rewound(entries)))
    replies = (each for each in latest if isinstance(each, AssistantMessage))
    last = next((reply for reply in replies if counted(reply.usage)), None)
    if last is None or not last.context_window:
        return None
    return f"{counted(last.usage) / last.context_window:.0%} full"


def model_name(model: str | None) -> str:
    if model and model.startswith("script/"):
        model = f"scripted ({PurePath(model).name})"
    return one_line(model or "no model")
