from contextlib import asynccontextmanager

import pytest

import nod
from tests.support.workspaces import Director


class Shop:
    """A service whose approvals all wait. Each `open` is a restart: a new agent, the same home."""

    def __init__(self, world):
        self.world, self.model, self.id = world, Director(), None
        self.ran, self.asked = [], []

        @nod.tool(sensitive=True)
        async def refund(order: str, token: str = "") -> str:
            self.ran.append(order + token)
            return f"Refunded {order}."

        @nod.tool(sensitive=True, parallel=True)
        async def notify(who: str) -> str:
            self.ran.append(who)
            return "Sent."

        @nod.tool
        async def note(text: str) -> str:
            self.ran.append(text)
            return "Noted."

        self.tools = [refund, notify, note]

    async def defer(self, request):
        self.asked.append(request)
        return nod.Approval(decision="defer")

    @asynccontextmanager
    async def open(self, **options):
        options = {"model": self.model, "tools": self.tools, "on_permission": self.defer, **options}
        options["settings"] = {"permission_mode": "ask", **options.get("settings", {})}
        async with self.world.agent(**options) as self.agent:
            opening = self.agent.open_session(self.id) if self.id else self.agent.new_session()
            session = await opening
            self.id = session.id
            yield session

    async def wait_at(self, *steps, **options):
        """Run a turn to where it waits, stop the service, and give the call's id."""
        async with self.open(**options) as session:
            result = await self.model.turn(session, *steps)
        assert result.stop_reason == "waiting"
        return result.pending[0].call_id

    async def answer(self, call_id, decision="allow", note=None, **options):
        async with self.open(**options) as session:
            return await session.answer(call_id, nod.Approval(decision=decision, note=note))


@pytest.fixture
def shop(world):
    return Shop(world)
