"""`nod.ask`: one turn, for a program that has no event loop of its own."""

from typing import Any, Unpack

import anyio
import anyio.from_thread

from nod.api.agent import Agent
from nod.api.options import AgentOptions, Folder
from nod.api.session import Prompt
from nod.api.turn import Output, Result


def ask(
    prompt: Prompt,
    *,
    workspace: Folder = ".",
    output: type[Output] | dict[str, Any] | None = None,
    **options: Unpack[AgentOptions],
) -> Result[Output]:
    """Run one turn in a new session, and block until it ends. `options` are those of `Agent`."""

    async def turn() -> Result[Output]:
        async with Agent(workspace, **options) as agent:
            session = await agent.new_session()
            try:
                return await session.prompt(prompt, output=output)
            finally:
                await session.discard_if_unused()

    # In a thread of its own, so that it works in a notebook and installs no signal handler.
    with anyio.from_thread.start_blocking_portal() as portal:
        return portal.call(turn)
