"""The task board and its rules. A change is checked and recorded with no wait between the two."""

from dataclasses import dataclass, field
from typing import Any

from nod.base.errors import ToolError
from nod.tools.teams.folds import LEAD
from nod_protocol import Model
from nod_protocol.record import Entry, Task
from nod_protocol.tools.teams import TeamTaskUpdateArguments

MOST_TASKS = 2000

# For each action: the statuses that it may start from, and the one that it leads to.
_MOVES = {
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
    """A fold of the lead's record. Its methods give the next entry, and change nothing."""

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

    def created(self, subject: str, description: str, blocked_by: list[str], by: str) -> Task:
        if len(self.tasks) == MOST_TASKS:
            raise ToolError(f"A board holds at most {MOST_TASKS} tasks.")
        id_ = f"task-{len(self.tasks) + 1}"
        return Task(
            id=id_,
            revision=1,
            subject=subject,
            description=description,
            status="pending",
            blocked_by=self._blockers(id_, blocked_by),
            changed_by=by,
        )

    def updated(self, update: TeamTaskUpdateArguments, by: str) -> Task:
        task, action = self.get(update.task_id), update.action
        before, after = _MOVES[action]
        if update.expected_revision not in (None, task.revision):
            raise ToolError(
                f"{task.id} has changed: it is at revision {task.revision}. Look again."
            )
        if task.status not in before:
            owner = f", with {task.owner} as its owner" if task.owner else ""
            raise ToolError(f"You cannot {action} {task.id}: it is {task.status}{owner}.")
        if (
            task.owner not in (None, by)
            and action != "reopen"
            and (by != LEAD or action == "claim")
        ):
            raise ToolError(f"{task.id} belongs to {task.owner}. The lead can reassign it.")
        changes = {"revision": task.revision + 1, "changed_by": by, "status": after or task.status}
        return task.model_copy(update=changes | self._effects(task, update, by))

    def _effects(self, task: Task, update: TeamTaskUpdateArguments, by: str) -> dict[str, Any]:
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
                    edits["blocked_by"] = self._blockers(task.id, update.blocked_by)
                return edits
        return {}

    def _blockers(self, task_id: str, ids: list[str]) -> list[str]:
        reached = {self.get(id_).id for id_ in ids}
        unvisited = list(reached)
        while unvisited:
            further = set(self.tasks[unvisited.pop()].blocked_by) - reached
            reached |= further
            unvisited += further
        if task_id in reached:
            raise ToolError(f"That would make a cycle: {task_id} would wait for itself.")
        return list(dict.fromkeys(ids))
