"""The to-do list and the goal, which are folds of the record, and the plan to be accepted."""

from collections.abc import Callable, Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.tools.lazy import Family, lazy_tools
from nod.tools.planning.goals import GoalRounds


def register(services: Services) -> Iterator[Extension]:
    def can_present() -> bool:
        return services.planning() and not services.is_child and services.user.takes_approvals

    build = partial(_family, services.planning, can_present)
    yield from lazy_tools("planning", build, present_plan=can_present)
    yield GoalRounds()


def _family(planning: Callable[[], bool], can_present: Callable[[], bool]) -> Family:
    from nod.tools.planning.goal_tools import CreateGoal, GetGoal, UpdateGoal
    from nod.tools.planning.plans import PresentPlan
    from nod.tools.planning.todos import TodoWrite
    from nod_protocol.tools.planning import PlanningFamily

    return PlanningFamily(
        todo_write=TodoWrite(),
        create_goal=CreateGoal(),
        get_goal=GetGoal(),
        update_goal=UpdateGoal(),
        present_plan=PresentPlan(planning, can_present),
    )
