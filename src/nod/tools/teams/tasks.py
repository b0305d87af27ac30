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


class _ShowsTask(_BoardTool):
    def report(self, result: TeamTaskGetResult) -> Report:
        return Report(text=f"{_line(result)}\n{result.task.description}".strip())


class CreateTask(_ShowsTask, teams.TeamTaskCreateTool[Call]):
    async def run(self, arguments: teams.TeamTaskCreateArguments, call: Call) -> TeamTaskGetResult:
        description, blockers = arguments.description or "", arguments.blocked_by or []
        by = self.team.caller(call).name
        return self._record(self._board.created(arguments.subject, description, blockers, by))


class GetTask(_ShowsTask, teams.TeamTaskGetTool[Call]):
    async def run(self, arguments: teams.TeamTaskGetArguments, call: Call) -> TeamTaskGetResult:
        return self._view(self._board.get(arguments.task_id))


class UpdateTask(_ShowsTask, teams.TeamTaskUpdateTool[Call]):
    async def run(self, arguments: teams.TeamTaskUpdateArguments, call: Call) -> TeamTaskGetResult:
        if arguments.action == "reassign" and arguments.owner is not None:
            self.team.state(arguments.owner)  # Refuses a name that is not in the team.
        return self._record(self._board.updated(arguments, self.team.caller(call).name))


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
        return Report(text="\n".join(map(_line, result.tasks)) or "No tasks.")


def _line(view: TeamTaskGetResult) -> str:
    task = view.task
    facts = [task.status, f"revision {task.revision}"]
    facts += [f"owner {task.owner}"] if task.owner else []
    facts += [f"blocked by {' '.join(view.waiting_for)}"] if view.waiting_for else []
    return f"{task.id} ({', '.join(facts)}): {task.subject}"
