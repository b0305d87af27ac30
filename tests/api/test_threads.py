"""Slow work in threads holds up no other session."""

import threading

import anyio
import anyio.to_thread

import nod
from nod_protocol.record import ToolResult
from tests.support.client import PATIENCE
from tests.support.models import FunctionModel, facts, text_of
from tests.support.world import call


def decide(request):
    if isinstance(request.messages[-1], ToolResult):
        return "done"
    return call("slow") if text_of(request.messages[0]) == "wait" else call("read", file_path="a")


async def test_45_slow_tools_leave_other_sessions_and_cancel_answering(world):
    world.write("a", "text")
    release, started = threading.Event(), []

    @nod.tool
    def slow() -> str:
        """Waits."""
        started.append(1)
        release.wait(PATIENCE)
        return "late"

    agent = world.agent(model=FunctionModel(decide), tools=[slow])
    async with agent, anyio.create_task_group() as turns:
        try:
            for _ in range(40):  # The program's own, which fill anyio's default limiter.
                turns.start_soon(anyio.to_thread.run_sync, release.wait)
            with anyio.fail_after(PATIENCE / 2):
                for _ in range(44):
                    turns.start_soon((await agent.new_session()).prompt, "wait")
                async with (await agent.new_session()).stream("wait") as turn:
                    while len(started) < 45:
                        await anyio.sleep(0.01)
                    await (other := await agent.new_session()).prompt("read")
                    turn.cancel()
                    assert (await turn.result()).stop_reason == "cancelled"
        finally:
            release.set()
    assert "text" in facts(other, ToolResult)[0].text
