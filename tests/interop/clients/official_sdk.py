"""The smallest useful client on the official Python SDK: `official_sdk.py AGENT`."""

import asyncio
import os
import sys

import acp
from acp import schema


class Client:
    async def session_update(self, session_id, update, **_):
        if (update.field_meta or {}).get("nod/cue") == "stop":
            await self.agent.cancel(session_id=session_id)

    async def request_permission(self, session_id, tool_call, options, **_):
        option = min(options, key=lambda option: option.kind != "allow_once")
        chosen = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
        return schema.RequestPermissionResponse(outcome=chosen)


async def main():
    client = Client()
    async with acp.spawn_agent_process(client, sys.argv[1]) as (client.agent, _):
        info = schema.Implementation(name="agent-client-protocol", version="1.1.0")
        await client.agent.initialize(protocol_version=acp.PROTOCOL_VERSION, client_info=info)
        session = await client.agent.new_session(cwd=os.getcwd(), mcp_servers=[])
        hello = schema.TextContentBlock(type="text", text="hi")
        await client.agent.prompt(session_id=session.session_id, prompt=[hello])


asyncio.run(main())
