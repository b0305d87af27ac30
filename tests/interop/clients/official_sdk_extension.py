"""A client on the official Python SDK calls the methods of docs/extensions.md: `... COMMAND...`."""

import asyncio
import json
import os
import sys

import acp
from acp import schema

seen = {"notifications": []}


class Client:
    async def session_update(self, session_id, update, **_):
        pass

    async def ext_notification(self, method, params):
        seen["notifications"].append([method, params])
        self.notified.set()


async def main():
    client = Client()
    client.notified = asyncio.Event()
    async with acp.spawn_agent_process(client, *sys.argv[1:], env=os.environ) as (agent, _):
        hello = await agent.initialize(protocol_version=acp.PROTOCOL_VERSION)
        seen["advertised"] = hello.agent_capabilities.field_meta
        session_id = (await agent.new_session(cwd=os.getcwd(), mcp_servers=[])).session_id
        await agent.prompt(
            session_id=session_id, prompt=[schema.TextContentBlock(type="text", text="hi")]
        )
        seen["found"] = await agent.ext_method(
            "notes/search", {"sessionId": session_id, "word": "milk"}
        )
        await client.notified.wait()
        try:
            await agent.ext_method("notes/search", {"sessionId": session_id, "word": "m"})
        except acp.RequestError as error:
            seen["refused"] = [error.code, str(error)]
    print(json.dumps(seen))


asyncio.run(main())
