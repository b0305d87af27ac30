"""A goal keeps a turn going: a model that stops while it is active gets another round."""

from dataclasses import dataclass
from typing import Any

from nod.engine import SessionContext
from nod.record import Conversation
from nod_protocol import Model
from nod_protocol.record import Entry, Goal, TurnEnd, TurnStopping, Watcher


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
            update_goal(session, goal, status="out_of_rounds")
            session.warn(f"The goal is not complete after {goal.round} rounds.", goal.objective)
            return
        goal = update_goal(session, goal, round=goal.round + 1)
        session.tell(
            f"[Goal, round {goal.round} of {goal.max_rounds}] {goal.objective}\n"
            "Go on with it. When it is done and checked, or you are stuck, call update_goal.",
            source="goal",
        )


def update_goal(session: SessionContext, goal: Goal, **changes: Any) -> Goal:
    session.append(changed := goal.model_copy(update=changes))
    return changed
