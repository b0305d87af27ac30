"""The to-do list and the goal, which are folds of the record, and the plan to be accepted."""

from collections.abc import Iterator

from nod.engine import Extension, Services
from nod.tools.planning.goals import CreateGoal, GetGoal, GoalRounds, UpdateGoal
from nod.tools.planning.plans import PresentPlan
from nod.tools.planning.todos import TodoWrite
from nod_protocol.tools.planning import PlanningFamily


def register(services: Services) -> Iterator[Extension]:
    yield from PlanningFamily(
        todo_write=TodoWrite(),
        create_goal=CreateGoal(),
        get_goal=GetGoal(),
        update_goal=UpdateGoal(),
        present_plan=PresentPlan(services.planning, services.user, services.is_child),
    )
    yield GoalRounds()
