"""The to-do list and the goal. Both are folds of the record, so a reopened session has them."""

from collections.abc import Iterator

from nod.engine import Extension, Services
from nod.tools.planning.goals import CreateGoal, GetGoal, GoalRounds, UpdateGoal
from nod.tools.planning.todos import TodoWrite
from nod_protocol.tools.planning import PlanningFamily


def register(services: Services) -> Iterator[Extension]:
    yield from PlanningFamily(
        todo_write=TodoWrite(),
        create_goal=CreateGoal(),
        get_goal=GetGoal(),
        update_goal=UpdateGoal(),
    )
    yield GoalRounds()
