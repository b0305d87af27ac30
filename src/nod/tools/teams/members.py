"""The tools with which a team's members start, mail, wait for and stop one another."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass

import anyio

from nod.base.errors import RecordError, ToolError
from nod.engine import Call
from nod.engine.steering import Steering
from nod.tools.teams.folds import LEAD
from nod.tools.teams.team import Team
from nod_protocol.record import Report
from nod_protocol.tools import teams
from nod_protocol.tools.teams import AgentState, ListAgentsResult, WaitAgentResult

_MAX_NEWS_ITEMS = 30


@dataclass
class TeamTool:
    team: Team

    def _state(self, name: str) -> AgentState:
        teammate = self.team.roster.teammates.get(name)
        description = teammate.description if teammate else None
        return AgentState(name=name, state=self.team.state(name), description=description)

    def _require_lead(self, call: Call) -> None:
        if self.team.caller(call).name != LEAD:
            raise ToolError("Only the lead can do this. Ask it with send_message.")


class SpawnTeammate(TeamTool, teams.SpawnTeammateTool[Call]):
    async def run(self, arguments: teams.SpawnTeammateArguments, call: Call) -> AgentState:
        self._require_lead(call)
        await self.team.spawn(arguments.name, arguments.description, arguments.prompt, call)
        return self._state(arguments.name)

    def report(self, result: AgentState) -> Report:
        return Report(text=f"{result.name} has started. Its answer will come as mail.")


class SendMessage(TeamTool, teams.SendMessageTool[Call]):
    async def run(self, arguments: teams.SendMessageArguments, call: Call) -> AgentState:
        if self.team.caller(call).name == arguments.target:
            raise ToolError(f"You are {arguments.target}. Mail another agent.")
        await self.team.send(arguments.target, arguments.message, call)
        return self._state(arguments.target)

    def report(self, result: AgentState) -> Report:
        return Report(text=f"Sent to {result.name}.")


class InterruptAgent(TeamTool, teams.InterruptAgentTool[Call]):
    async def run(self, arguments: teams.InterruptAgentArguments, call: Call) -> AgentState:
        self._require_lead(call)
        if arguments.target == LEAD:
            raise ToolError("You are the lead. Name a teammate.")
        await self.team.interrupt(arguments.target)
        return self._state(arguments.target)

    def report(self, result: AgentState) -> Report:
        return Report(text=_format_agent(result))


class ListAgents(TeamTool, teams.ListAgentsTool[Call]):
    async def run(self, arguments: teams.ListAgentsArguments, call: Call) -> ListAgentsResult:
        return ListAgentsResult(agents=list(map(self._state, self.team.roster.names)))

    def report(self, result: ListAgentsResult) -> Report:
        return Report(text="\n".join(map(_format_agent, result.agents)))


class WaitAgent(TeamTool, teams.WaitAgentTool[Call]):
    """A waiting member does not count as working, so the last one to wait returns at once."""

    async def run(self, arguments: teams.WaitAgentArguments, call: Call) -> WaitAgentResult:
        team, me, target = self.team, self.team.caller(call), arguments.target
        if target is not None:
            team.require_member(target)
        for name in [target] if target else team.roster.names:
            with nullcontext() if target else suppress(RecordError):  # Skip an unreadable teammate.
                await team.wake(name, call)

        def news() -> list[str]:
            steered = (
                ["The user has sent a message."] if me.session.fold(Steering).is_unread else []
            )
            return steered + [
                each.text
                for each in team.roster.news[team.news_seen[me.name] :]
                if each.source != me.name
                and (each.target == me.name if each.target else target in (None, each.source))
            ]

        def nobody_to_wait_for() -> bool:
            nobody_works = all(team.state(name) != "working" for name in team.roster.names)
            return nobody_works or (target is not None and team.state(target) == "idle")

        team.set_state(me, "waiting")
        try:
            with anyio.move_on_after(arguments.timeout_ms / 1000) as timer:
                await team.notifier.until(lambda: news() or nobody_to_wait_for())
        finally:
            team.set_state(me, "working")
        found, team.news_seen[me.name] = news()[-_MAX_NEWS_ITEMS:], len(team.roster.news)
        if found:
            return WaitAgentResult(reason="news", news=found)
        if timer.cancelled_caught:
            return WaitAgentResult(reason="timeout", news=[])
        return WaitAgentResult(reason="nobody_working", news=[])

    def report(self, result: WaitAgentResult) -> Report:
        texts = {
            "news": "\n".join(result.news),
            "timeout": "Nothing happened in that time.",
            "nobody_working": "Nobody that you wait for is working. Act, or end your turn.",
        }
        return Report(text=texts[result.reason])


def _format_agent(agent: AgentState) -> str:
    return f"{agent.name}: {agent.state}" + (f" ({agent.description})" if agent.description else "")
