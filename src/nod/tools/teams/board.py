"""The task board and its rules. A change is checked and recorded with no `await` in between."""

from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any

from nod.base.errors import ToolError
from nod.tools.teams.folds import LEAD
from nod_protocol import Model
from nod_protocol.record import Entry, Task
from nod_protocol.tools.teams import TeamTaskUpdateArguments

MAX_TASKS = 2000

# For each action: the statuses that it may start from, and the one that it leads to.
_TRANSITIONS = {
    "claim": (("pending",), "in_progress"),
    "release": (("in_progress",), "pending"),
    "complete": (("in_progress",), "completed"),
    "reopen": (("completed",), "pending"),
    "reassign": (("pending", "in_progress"), None),
    "edit": (("pending", "in_progress"), None),
    "delete": (("pending", "in_progress", "completed"), "deleted"),
}


@dataclass
class Board:
    """A fold of the lead's record. Its methods return the entry to append, and mutate nothing."""

    tasks: dict[str, Task] = field(default_factory=dict)

    def apply(self, entry: Entry[Model]) -> None:
        if isinstance(entry.data, Task):
            self.tasks[entry.data.id] = entry.data

    def get(self, task_id: str) -> Task:
        task = self.tasks.get(task_id)
        if task is None or task.status == "deleted":
            raise ToolError(f"There is no task {task_id[:60]!r}. team_task_list shows the board.")
        return task

    def waiting_for(self, task: Task) -> list[str]:
        return [
            id_ for id_ in task.blocked_by if self.tasks[id_].status in ("pending", "in_progress")
        ]

    def new_task(self, subject: str, description: str, blocked_by: list[str], by: str) -> Task:
        if len(self.tasks) == MAX_TASKS:
            raise ToolError(f"A board holds at most {MAX_TASKS} tasks.")
        return Task(
            id=f"task-{len(self.tasks) + 1}",
            revision=1,
            subject=subject,
            description=description,
            status="pending",
            blocked_by=self._blockers(blocked_by),
            changed_by=by,
        )

    def updated_task(self, update: TeamTaskUpdateArguments, by: str) -> Task:
        task, action = self.get(update.task_id), update.action
        before, after = _TRANSITIONS[action]
        if update.expected_revision not in (None, task.revision):
            raise ToolError(
                f"{task.id} has changed: it is at revision {task.revision}. Look again."
            )
        if task.status not in before:
            owner = f", with {task.owner} as its owner" if task.owner else ""
            raise ToolError(f"You cannot {action} {task.id}: it is {task.status}{owner}.")
        may_override = action == "reopen" or (by == LEAD and action != "claim")
        if task.owner not in (None, by) and not may_override:
            raise ToolError(f"{task.id} belongs to {task.owner}. The lead can reassign it.")
        changes = {"revision": task.revision + 1, "changed_by": by, "status": after or task.status}
        return task.model_copy(update=changes | self._action_changes(task, update, by))

    def _action_changes(
        self, task: Task, update: TeamTaskUpdateArguments, by: str
    ) -> dict[str, Any]:
        match update.action:
            case "claim" if waiting := self.waiting_for(task):
                raise ToolError(
                    f"{task.id} is blocked by {', '.join(waiting)}. Take another, or wait."
                )
            case "claim":
                return {"owner": by}
            case "release" | "reopen":
                return {"owner": None}
            case "reassign" if update.owner is None:
                raise ToolError("Give the new owner with reassign.")
            case "reassign":
                return {"owner": update.owner}
            case "edit":
                edits = update.model_dump(include={"subject", "description", "blocked_by"})
                if not edits:
                    raise ToolError("Give a subject, a description or blocked_by with edit.")
                if update.blocked_by:
                    edits["blocked_by"] = self._blockers(update.blocked_by)
                    self._require_no_cycle(task.id, update.blocked_by)
                return edits
        return {}

    def _blockers(self, ids: list[str]) -> list[str]:
        return [self.get(id_).id for id_ in dict.fromkeys(ids)]

    def _require_no_cycle(self, task_id: str, blockers: list[str]) -> None:
        graph = {id_: task.blocked_by for id_, task in self.tasks.items()}
        try:
            TopologicalSorter(graph | {task_id: blockers}).prepare()
        except CycleError:
            raise ToolError(f"That would make a cycle: {task_id} would wait for itself.") from None
