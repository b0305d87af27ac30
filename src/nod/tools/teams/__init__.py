"""Teams: named agents that work at the same time, with mail and a task board.

Children share their root's tools, and so its one team.
"""

from collections.abc import Iterator
from functools import partial

from nod.engine import Extension, Services
from nod.tools.lazy import Family, lazy_tools
from nod.tools.teams.team import Team


def register(services: Services) -> Iterator[Extension]:
    yield (team := Team(services.session, services.children, services.turn))
    yield from lazy_tools("teams", partial(_family, team))


def _family(team: Team) -> Family:
    from nod.tools.teams import members, tasks
    from nod_protocol.tools.teams import TeamsFamily

    return TeamsFamily(
        spawn_teammate=members.SpawnTeammate(team),
        send_message=members.SendMessage(team),
        wait_agent=members.WaitAgent(team),
        interrupt_agent=members.InterruptAgent(team),
        list_agents=members.ListAgents(team),
        team_task_create=tasks.CreateTask(team),
        team_task_list=tasks.ListTasks(team),
        team_task_get=tasks.GetTask(team),
        team_task_update=tasks.UpdateTask(team),
    )
