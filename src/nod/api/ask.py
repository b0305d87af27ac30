"""`nod.ask`: one turn, for a program that has no event loop of its own."""

from typing import Any, Unpack

from nod.api.options import AgentOptions, Folder
from nod.api.sending import Prompt
from nod.api.sync_agent import SyncAgent
from nod.api.turn import Output, Result


def ask(
    prompt: Prompt,
    *,
    workspace: Folder = ".",
    output: type[Output] | dict[str, Any] | None = None,
    **options: Unpack[AgentOptions],
) -> Result[Output]:
    """Run one turn in a new session, and block until it ends. `options` are those of `Agent`."""
    with SyncAgent(workspace, **options) as agent:
        session = agent.new_session()
        try:
            return session.prompt(prompt, output=output)
        finally:
            session.discard_if_unused()
