"""Decides which answers of an unfinished workflow can be reused when it runs again."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from nod.engine import SessionContext
from nod.system.threads import in_thread
from nod_protocol import Model, record
from nod_protocol.record import AssistantMessage, Code, Entry, ToolResult, WorkflowAnswer

MAX_CHECKED_FILES = 200_000

_ONE_FILE_TOOLS = ("read", "read_image", "write", "edit")
_CLOCK_LAG_SECONDS = 0.01
"""File timestamps come from a clock that may be this far behind."""


async def reusable_answers(
    session: SessionContext, workflow: str, nod_data: Path
) -> dict[str, Any]:
    """The answers by task. Files that a run itself changed do not invalidate its answers."""
    unfinished = session.fold(UnfinishedWorkflows)
    if not (answers := unfinished.answers.get(workflow)):
        return {}
    workspace, stopped = session.workspace, dict(unfinished.stopped)
    roots = [workspace.cwd, *workspace.additional]
    return await in_thread(_valid_answers, dict(answers), stopped, roots, nod_data)


def files_used(entries: Sequence[Entry[Model]]) -> tuple[dict[str, str], bool]:
    """When a child last used each file, and whether it made only single-file calls."""
    replies = (each.data for each in entries if isinstance(each.data, AssistantMessage))
    paths = {
        call.id: call.card.path if call.card and call.name in _ONE_FILE_TOOLS else None
        for reply in replies
        for call in reply.calls
    }
    files = {
        path: entry.time
        for entry in entries
        if isinstance(entry.data, ToolResult) and (path := paths.get(entry.data.call_id))
    }
    return files, bool(paths) and all(paths.values())


@dataclass
class UnfinishedWorkflows:
    """The answers so far, by task, of each workflow that has not run to its end."""

    answers: dict[str, dict[str, tuple[WorkflowAnswer, str]]] = field(default_factory=dict)
    """Each with the time at which it was given."""
    stopped: dict[str | None, str] = field(default_factory=dict)
    """By call id: the last time at which that run is known to have been running."""
    _ending: record.WorkflowEnd | None = None

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data:
            case WorkflowAnswer() as answer:
                self.answers.setdefault(answer.workflow, {})[answer.task] = answer, entry.time
                if answer.call_id:
                    self.stopped[answer.call_id] = entry.time
            case record.WorkflowEnd() as end:
                self._ending = end
            case ToolResult(call_id=id_, code=None) if self._ending and self._ending.call_id == id_:
                self.answers.pop(self._ending.workflow, None)
            case ToolResult(call_id=id_, code=code) if id_ in self.stopped:
                if code != Code.TOOL_OUTCOME_UNKNOWN:  # Written on reopening, not at the stop.
                    self.stopped[id_] = entry.time


def _valid_answers(
    answers: dict[str, tuple[WorkflowAnswer, str]],
    stopped: dict[str | None, str],
    roots: Sequence[Path],
    nod_data: Path,
) -> dict[str, Any]:
    is_needed = not all(answer.only_files for answer, _ in answers.values())
    newest = _newest_change(roots, nod_data) if is_needed else 0

    def is_valid(answer: WorkflowAnswer, given: str) -> bool:
        if any(
            _change_time(path) > _timestamp(used) + 0.001 for path, used in answer.files.items()
        ):
            return False
        stop = _timestamp(stopped.get(answer.call_id, given))
        return answer.only_files or newest < stop - _CLOCK_LAG_SECONDS

    return {
        task: answer.value for task, (answer, given) in answers.items() if is_valid(answer, given)
    }


def _newest_change(roots: Sequence[Path], nod_data: Path) -> float:
    newest = 0.0
    for count, path in enumerate(path for root in roots for path in _walk(root, nod_data)):
        if count == MAX_CHECKED_FILES:
            return float("inf")
        with suppress(OSError):  # A folder's ctime reveals deletions in it.
            newest = max(newest, os.stat(path).st_ctime)
    return newest


def _walk(root: Path, nod_data: Path) -> Iterator[str]:
    """In `.git`, only the files that a commit or checkout changes: `git status` writes others."""
    for parent, folders, files in os.walk(root):
        names = [*files, "", *([".git/logs/HEAD", ".git/HEAD"] if ".git" in folders else [])]
        yield from (os.path.join(parent, name) for name in names)
        folders[:] = [each for each in folders if each != ".git" and Path(parent, each) != nod_data]


def _change_time(path: str) -> float:
    try:
        return max(os.stat(path).st_ctime, os.lstat(path).st_ctime)
    except OSError:
        return float("inf")


def _timestamp(time: str) -> float:
    """An entry's time, which is truncated to milliseconds, as a POSIX timestamp."""
    try:
        return datetime.fromisoformat(time).timestamp()
    except (ValueError, OverflowError):
        return 0
