"""The official Python SDK's remote clients: `remote_sdk.py http|ws URL [SESSION]`.

It starts a turn, or loads a session, and prints what comes until the turn has ended.
"""

import asyncio
import json
import os
import sys

import acp
from acp import schema


def report(**fields):
    print(json.dumps(fields), flush=True)


class Client:
    def __init__(self):
        self.ended = asyncio.Event()

    async def session_update(self, session_id, update, **_):
        if update.session_update == "agent_message_chunk":
            report(text=update.content.text)
        if reason := (update.field_meta or {}).get("nod/stopReason"):
            report(stopReason=reason)
            self.ended.set()

    async def request_permission(self, session_id, tool_call, options, **_):
        report(asked=tool_call.raw_input["command"])
        if "hold" in tool_call.title and len(sys.argv) == 3:
            await asyncio.Event().wait()
        chosen = schema.AllowedOutcome(outcome="selected", option_id=options[0].option_id)
        return schema.RequestPermissionResponse(outcome=chosen)


async def main(transport, url, session=None):
    headers = {"Authorization": f"Bearer {os.environ['NOD_SERVE_TOKEN']}"}
    if transport == "http":
        from acp.http.client import create_http_stream

        stream = create_http_stream(url, headers=headers)
    else:
        from acp.ws.client import create_websocket_stream

        stream = await create_websocket_stream(url.replace("http", "ws", 1), headers=headers)
    agent = acp.connect_to_agent(client := Client(), stream)
    await agent.initialize(protocol_version=acp.PROTOCOL_VERSION)
    if session:
        await agent.load_session(session_id=session, cwd=os.getcwd(), mcp_servers=[])
        await client.ended.wait()
    else:
        session = (await agent.new_session(cwd=os.getcwd(), mcp_servers=[])).session_id
        report(session=session)
    prompt = [schema.TextContentBlock(type="text", text="go")]
    report(stopReason=(await agent.prompt(session_id=session, prompt=prompt)).stop_reason)
    await agent.close()


asyncio.run(main(*sys.argv[1:]))
