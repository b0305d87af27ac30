"""Short text for numbers, times, paths and tool results, shared by the views."""

import os
from datetime import UTC, datetime
from urllib.parse import unquote

from nod.cli.display.diffs import diff_lines
from nod.record.calls import command_result
from nod.record.conversation import counted
from nod.record.cost import format_cost
from nod_protocol.record import (
    BlobPart,
    Code,
    DocumentPart,
    ImagePart,
    LinkPart,
    ToolResult,
    Usage,
)

MARKS = {"info": "·", "warning": "!", "error": "✗"}

_AGE_UNITS = ((86400, "d"), (3600, "h"), (60, "min"))
_NOT_RUN_LABELS = {
    Code.USER_REJECTED: "rejected",
    Code.ABORTED: "stopped",
    Code.ABORTED_BEFORE_DISPATCH: "not started",
}


def has_failed(result: ToolResult) -> bool:
    """Whether to show a call as failed. That includes a non-zero exit status, and a signal."""
    ran = command_result(result)
    return bool(result.code or (ran and (ran.exit_code or ran.signal or ran.timed_out)))


def outcome_text(result: ToolResult) -> str:
    """How a call ended: its error, exit status, duration or changed lines. May be empty."""
    if result.code in _NOT_RUN_LABELS:
        return ": ".join(filter(None, [_NOT_RUN_LABELS[Code(result.code)], result.note]))
    if result.code:
        return result.text.partition("\n")[0].partition(" Nothing ran.")[0]
    if ran := command_result(result):
        took = format_duration(ran.duration_ms / 1000)
        if ran.timed_out or ran.signal:
            return f"{'timed out' if ran.timed_out else ran.signal} after {took}"
        if ran.exit_code is None:
            return "running in the background"
        return f"exit {ran.exit_code} · {took}" if ran.exit_code else took
    signs = [line.sign for change in result.changes for line in diff_lines(change)]
    return f"+{signs.count('+')} -{signs.count('-')}" if result.changes else ""


def format_attachment(part: ImagePart | LinkPart | DocumentPart | BlobPart) -> str:
    """Such as `calc.py · 2 lines`."""
    name = unquote((part.uri or "").rstrip("/").rpartition("/")[2])
    size = plural(len(part.text.splitlines()), "line") if part.type == "document" else part.type
    return " · ".join(filter(None, [name, size]))


def format_duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 60 else f"{seconds // 60:.0f} min {int(seconds % 60)} s"


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_usage(usage: Usage, cost: float | None = None) -> str:
    """Such as `12.3k in (87% cached) · 410 out · $0.0123`. An unknown cost is left out."""
    read = counted(usage) - usage.output_tokens
    cached = f" ({usage.cache_read_tokens / read:.0%} cached)" if read else ""
    price = "" if cost is None else f" · {format_cost(cost)}"
    return f"{_abbreviated(read)} in{cached} · {_abbreviated(usage.output_tokens)} out{price}"


def parse_time(time: str) -> datetime | None:
    """An entry's timestamp, or None if it is invalid."""
    try:
        return datetime.fromisoformat(time).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def format_age(time: str) -> str:
    if (then := parse_time(time)) is None:
        return "some time"
    seconds = (datetime.now(UTC) - then).total_seconds()
    ages = (f"{seconds // size:.0f} {unit} ago" for size, unit in _AGE_UNITS if seconds >= size)
    return next(ages, "just now")


def format_path(path: str | os.PathLike[str]) -> str:
    """The path, with `~` for the home folder."""
    home, path = os.path.expanduser("~").rstrip("/"), os.fspath(path)
    return f"~{path.removeprefix(home)}" if home and f"{path}/".startswith(f"{home}/") else path


def _abbreviated(number: int) -> str:
    if number < 1000:
        return str(number)
    return f"{number / 1000:.1f}k" if number < 999_950 else f"{number / 1e6:.2f}M"
