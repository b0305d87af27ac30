import os

import anyio

from nod.acp import spawn
from nod_protocol.acp import v1


class Printer(v1.BaseClient):
    async def session_update(self, params):
        print(params.update)

    async def request_permission(self, params):
        return v1.RequestPermissionResponse(outcome=v1.CancelledOutcome())


async def main():
    async with spawn(Printer(), ["nod", "scripted-agent"]) as agent:
        session = await agent.new_session(v1.NewSessionRequest(cwd=os.getcwd(), mcp_servers=[]))
        hello = [v1.TextContent(text="hi")]
        await agent.prompt(v1.PromptRequest(session_id=session.session_id, prompt=hello))


anyio.run(main)
