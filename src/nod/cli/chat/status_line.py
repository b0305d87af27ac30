"""The status line under the prompt."""

from pathlib import PurePath

from rich.cells import cell_len

from nod import Session
from nod.base.terminal_text import one_line
from nod.cli.display.formatting import format_usage, plural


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
        session.window_used and f"{session.window_used:.0%} full",
        format_usage(session.usage, session.cost),
    ]
    lines: list[str] = []
    for fact in map(str, filter(None, facts)):
        if lines and cell_len(longer := f"{lines[-1]} · {fact}") <= width:
            lines[-1] = longer
        else:
            lines.append(fact)
    return lines


def model_name(model: str | None) -> str:
    if model and model.startswith("script/"):
        model = f"scripted ({PurePath(model).name})"
    return one_line(model or "no model")
