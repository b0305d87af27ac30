"""Figures and outcomes, in the few words that every view of a session uses."""

import os
from datetime import UTC, datetime

from pydantic import ValidationError

from nod.cli.diffs import diff_lines
from nod.record.conversation import counted
from nod_protocol.record import Code, CommandResult, ToolResult, Usage

MARKS = {"info": "·", "warning": "!", "error": "✗"}

_AGES = ((86400, "d"), (3600, "h"), (60, "min"))
_NOT_RUN = {
    Code.USER_REJECTED: "rejected",
    Code.ABORTED: "stopped",
    Code.ABORTED_BEFORE_DISPATCH: "not started",
}


def command_result(result: ToolResult) -> CommandResult | None:
    try:
        return CommandResult.model_validate((result.details or {}).get("command_result"))
    except ValidationError:
        return None


def has_failed(result: ToolResult) -> bool:
    """For the model, a command that exits with 1 is a result like any other. Not for the user."""
    ran = command_result(result)
    return bool(result.code or (ran and (ran.exit_code or ran.timed_out)))


def remark(result: ToolResult) -> str:
    """How a call ended, if there is more to say than that it did."""
    if result.code in _NOT_RUN:
        return ": ".join(filter(None, [_NOT_RUN[Code(result.code)], result.note]))
    if result.code:
        return result.text.partition("\n")[0].partition(" Nothing ran.")[0]
    if ran := command_result(result):
        took = duration(ran.duration_ms / 1000)
        if ran.timed_out or ran.signal:
            return f"{'timed out' if ran.timed_out else ran.signal} after {took}"
        if ran.exit_code is None:
            return "running in the background"
        return f"exit {ran.exit_code} · {took}" if ran.exit_code else took
    signs = [line.sign for change in result.changes for line in diff_lines(change)]
    return f"+{signs.count('+')} -{signs.count('-')}" if result.changes else ""


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 60 else f"{seconds // 60:.0f} min {int(seconds % 60)} s"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tokens(usage: Usage) -> str:
    """Such as `12.3k in (87% cached) · 410 out`."""
    read = counted(usage) - usage.output_tokens
    cached = f" ({usage.cache_read_tokens / read:.0%} cached)" if read else ""
    return f"{_rounded(read)} in{cached} · {_rounded(usage.output_tokens)} out"


def moment(time: str) -> datetime | None:
    """The time of an entry, if it is one."""
    try:
        return datetime.fromisoformat(time).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def age(time: str) -> str:
    if (then := moment(time)) is None:
        return "some time"
    seconds = (datetime.now(UTC) - then).total_seconds()
    ages = (f"{seconds // size:.0f} {unit} ago" for size, unit in _AGES if seconds >= size)
    return next(ages, "just now")


def folder(path: str | os.PathLike[str]) -> str:
    """With `~` for the user's own folder."""
    home, path = os.path.expanduser("~").rstrip("/"), os.fspath(path)
    return f"~{path.removeprefix(home)}" if home and f"{path}/".startswith(f"{home}/") else path


def _rounded(number: int) -> str:
    if number < 1000:
        return str(number)
    return f"{number / 1000:.1f}k" if number < 999_950 else f"{number / 1e6:.2f}M"
