"""The status line under the prompt."""

from functools import lru_cache
from pathlib import PurePath

from rich.cells import cell_len

from nod import Session
from nod.base.terminal_text import one_line
from nod.cli.display.formatting import format_usage, plural
from nod.record import Entries
from nod.record.conversation import counted
from nod_protocol.record import AssistantMessage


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
    """It reads many entries, so it is not worked out again for each frame."""
    return _how_full(session.entries), format_usage(session.usage, session.cost)


def _how_full(entries: Entries) -> str | None:
    latest = (each.data for each in reversed([*entries.counted(entries.first_held)]))
    replies = (each for each in latest if isinstance(each, AssistantMessage))
    last = next((reply for reply in replies if counted(reply.usage)), None)
    if last is None or not last.context_window:
        return None
    return f"{counted(last.usage) / last.context_window:.0%} full"


def model_name(model: str | None) -> str:
    if model and model.startswith("script/"):
        model = f"scripted ({PurePath(model).name})"
    return one_line(model or "no model")
