"""The tools that set, show and change the goal."""

from nod.base.errors import ToolError
from nod.engine import Call
from nod.tools.planning.goals import CurrentGoal, update_goal
from nod_protocol.record import Code, Goal, Report
from nod_protocol.tools import planning
from nod_protocol.tools.planning import GetGoalResult

_STATUS_AFTER = {
    "pause": "paused",
    "resume": "active",
    "complete": "complete",
    "blocked": "blocked",
}
_FINISHED = ("complete", "out_of_rounds")


class _GoalTool:
    def report(self, result: GetGoalResult) -> Report:
        if (goal := result.goal) is None:
            return Report(text="No goal is set.")
        state = f"{goal.status}, round {goal.round} of {goal.max_rounds}"
        return Report(text=f"Goal ({state}): {goal.objective}\n{goal.reason or ''}".strip())


class CreateGoal(_GoalTool, planning.CreateGoalTool[Call]):
    async def run(self, arguments: planning.CreateGoalArguments, call: Call) -> GetGoalResult:
        old = call.session.fold(CurrentGoal).goal
        if old is not None and old.status not in _FINISHED:
            raise ToolError(
                f"There is an unfinished goal ({old.status}): {old.objective}\n"
                "Use update_goal to edit, resume or complete it."
            )
        goal = Goal(status="active", round=1, **dict(arguments))
        call.session.append(goal)
        return GetGoalResult(goal=goal)


class GetGoal(_GoalTool, planning.GetGoalTool[Call]):
    async def run(self, arguments: planning.GetGoalArguments, call: Call) -> GetGoalResult:
        return GetGoalResult(goal=call.session.fold(CurrentGoal).goal)


class UpdateGoal(_GoalTool, planning.UpdateGoalTool[Call]):
    async def run(self, arguments: planning.UpdateGoalArguments, call: Call) -> GetGoalResult:
        goal, action = call.session.fold(CurrentGoal).goal, arguments.action
        if goal is None or goal.status in _FINISHED:
            raise ToolError("There is no unfinished goal. Use create_goal to set one.")
        if action == "edit" and not arguments.objective:
            raise ToolError("Give the new objective with edit.", code=Code.INVALID_ARGS)
        if action == "blocked" and not arguments.reason:
            raise ToolError("Give the reason with blocked.", code=Code.INVALID_ARGS)
        changes = (
            {"objective": arguments.objective}
            if action == "edit"
            else {"status": _STATUS_AFTER[action], "reason": arguments.reason}
        )
        return GetGoalResult(goal=update_goal(call.session, goal, **changes))
