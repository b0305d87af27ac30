"""A goal keeps a turn going: a model that stops while it is active gets another round."""

from dataclasses import dataclass
from typing import Any

from nod.base.errors import ToolError
from nod.engine import Call, SessionContext
from nod.record import Conversation
from nod_protocol import Model
from nod_protocol.record import Code, Entry, Goal, Report, TurnEnd, TurnStopping, Watcher
from nod_protocol.tools import planning
from nod_protocol.tools.planning import GetGoalResult

_STATUS_AFTER = {
    "pause": "paused",
    "resume": "active",
    "complete": "complete",
    "blocked": "blocked",
}
_FINISHED = ("complete", "out_of_rounds")


@dataclass
class CurrentGoal:
    goal: Goal | None = None

    def apply(self, entry: Entry[Model]) -> None:
        match entry.data, self.goal:
            case Goal() as goal, _:
                self.goal = goal
            case TurnEnd(stop_reason=reason), Goal(status="active") as goal:
                # After a cancel, a failure or a crash, the goal must be resumed explicitly.
                paused = {"status": "paused", "reason": f"The turn ended as {reason}."}
                self.goal = goal.model_copy(update=paused)


class GoalRounds(Watcher[SessionContext]):
    async def on_turn_stopping(self, fact: TurnStopping, session: SessionContext) -> None:
        goal = session.fold(CurrentGoal).goal
        if goal is None or goal.status != "active" or session.fold(Conversation).unanswered:
            return
        if goal.round >= goal.max_rounds:
            _update_goal(session, goal, status="out_of_rounds")
            session.warn(f"The goal is not complete after {goal.round} rounds.", goal.objective)
            return
        goal = _update_goal(session, goal, round=goal.round + 1)
        session.tell(
            f"[Goal, round {goal.round} of {goal.max_rounds}] {goal.objective}\n"
            "Go on with it. When it is done and checked, or you are stuck, call update_goal.",
            source="goal",
        )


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
        return GetGoalResult(goal=_update_goal(call.session, goal, **changes))


def _update_goal(session: SessionContext, goal: Goal, **changes: Any) -> Goal:
    session.append(changed := goal.model_copy(update=changes))
    return changed
