"""The status line under the prompt."""

from pathlib import PurePath

from rich.cells import cell_len

from nod import Session
from nod.base.terminal_text import one_line
from nod.cli.display.formatting import format_usage
from nod.record.conversation import counted
from nod.record.state import total_usage
from nod_protocol.record import AssistantMessage


def status_lines(session: Session, width: int) -> list[str]:
    """The model, the mode and the preset, then the tokens; on two lines where one is too narrow."""
    entries = list(session.entries)
    spent = format_usage(total_usage(entries))
    replies = (each.data for each in reversed(entries) if isinstance(each.data, AssistantMessage))
    last = next((reply for reply in replies if counted(reply.usage)), None)
    choices = [model_name(session.model), f"{session.mode} mode"]
    if session.preset not in (None, "standard"):
        choices.append(one_line(f"{session.preset} preset"))
    if last and last.context_window:
        choices.append(f"{counted(last.usage) / last.context_window:.0%} full")
    lines = [" · ".join(choices), spent]
    return [line] if cell_len(line := " · ".join(lines)) <= width else lines


def model_name(model: str | None) -> str:
    if model and model.startswith("script/"):
        model = f"scripted ({PurePath(model).name})"
    return one_line(model or "no model")
