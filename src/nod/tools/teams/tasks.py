"""The tools of the task board."""

from nod.engine import Call
from nod.tools.teams.board import Board
from nod.tools.teams.members import TeamTool
from nod_protocol.record import Report, Task
from nod_protocol.tools import teams
from nod_protocol.tools.teams import TeamTaskGetResult, TeamTaskListResult


class _BoardTool(TeamTool):
    @property
    def _board(self) -> Board:
        return self.team.lead.fold(Board)

    def _view(self, task: Task) -> TeamTaskGetResult:
        return TeamTaskGetResult(task=task, waiting_for=self._board.waiting_for(task))

    def _record(self, task: Task) -> TeamTaskGetResult:
        self.team.lead.append(task)
        self.team.notifier.notify()
        return self._view(task)


class _SingleTaskTool(_BoardTool):
    def report(self, result: TeamTaskGetResult) -> Report:
        return Report(text=f"{_format_task(result)}\n{result.task.description}".strip())


class CreateTask(_SingleTaskTool, teams.TeamTaskCreateTool[Call]):
    async def run(self, arguments: teams.TeamTaskCreateArguments, call: Call) -> TeamTaskGetResult:
        description, blockers = arguments.description or "", arguments.blocked_by or []
        by = self.team.caller(call).name
        return self._record(self._board.new_task(arguments.subject, description, blockers, by))


class GetTask(_SingleTaskTool, teams.TeamTaskGetTool[Call]):
    async def run(self, arguments: teams.TeamTaskGetArguments, call: Call) -> TeamTaskGetResult:
        return self._view(self._board.get(arguments.task_id))


class UpdateTask(_SingleTaskTool, teams.TeamTaskUpdateTool[Call]):
    async def run(self, arguments: teams.TeamTaskUpdateArguments, call: Call) -> TeamTaskGetResult:
        if arguments.action == "reassign" and arguments.owner is not None:
            self.team.require_member(arguments.owner)
        return self._record(self._board.updated_task(arguments, self.team.caller(call).name))


class ListTasks(_BoardTool, teams.TeamTaskListTool[Call]):
    async def run(self, arguments: teams.TeamTaskListArguments, call: Call) -> TeamTaskListResult:
        tasks = [
            self._view(task)
            for task in self._board.tasks.values()
            if task.status != "deleted"
            and arguments.status in (None, task.status)
            and arguments.owner in (None, task.owner)
        ]
        return TeamTaskListResult(tasks=tasks)

    def report(self, result: TeamTaskListResult) -> Report:
        return Report(text="\n".join(map(_format_task, result.tasks)) or "No tasks.")


def _format_task(view: TeamTaskGetResult) -> str:
    task = view.task
    details = [task.status, f"revision {task.revision}"]
    details += [f"owner {task.owner}"] if task.owner else []
    details += [f"blocked by {' '.join(view.waiting_for)}"] if view.waiting_for else []
    return f"{task.id} ({', '.join(details)}): {task.subject}"
