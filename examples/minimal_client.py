"""One prompt to any ACP agent: `python examples/minimal_client.py "Hello" nod acp`."""

import os
import sys

import anyio

import nod.acp
from nod_protocol import RpcError
from nod_protocol.acp import v1


class Client(v1.BaseClient):
    async def session_update(self, params: v1.SessionNotification) -> None:
        match params.update:
            case v1.AgentMessageChunk(content=v1.TextContent(text=text)):
                print(text, end="", flush=True)
            case _:
                pass

    async def request_permission(
        self, params: v1.RequestPermissionRequest
    ) -> v1.RequestPermissionResponse:
        """Nobody is watching, so the answer is no."""
        for option in params.options:
            if option.kind == "reject_once":
                outcome = v1.SelectedOutcome(option_id=option.option_id)
                return v1.RequestPermissionResponse(outcome=outcome)
        return v1.RequestPermissionResponse(outcome=v1.CancelledOutcome())


async def main(text: str, command: list[str]) -> None:
    async with nod.acp.spawn(Client(), command) as agent:
        session = await agent.new_session(v1.NewSessionRequest(cwd=os.getcwd(), mcp_servers=[]))
        await agent.prompt(
            v1.PromptRequest(session_id=session.session_id, prompt=[v1.TextContent(text=text)])
        )
    print()


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    try:
        anyio.run(main, sys.argv[1], sys.argv[2:])
    except (RpcError, OSError) as error:
        sys.exit(str(error))
