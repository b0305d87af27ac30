"""The least that an agent on the official Python SDK can be: it says each prompt back.

Told to "Count to N", it sends N chunks instead.
"""

import asyncio
import re
from uuid import uuid4

import acp
from acp.schema import AgentMessageChunk, TextContentBlock


class EchoAgent:
    def on_connect(self, client):
        self.client = client

    async def initialize(self, **_):
        return acp.InitializeResponse(protocol_version=acp.PROTOCOL_VERSION)

    async def new_session(self, **_):
        return acp.NewSessionResponse(session_id=uuid4().hex)

    async def prompt(self, session_id, prompt, **_):
        if count := re.fullmatch(r"Count to (\d+)", prompt[0].text):
            prompt = (TextContentBlock(type="text", text=f"w{n} ") for n in range(int(count[1])))
        for block in prompt:
            chunk = AgentMessageChunk(session_update="agent_message_chunk", content=block)
            await self.client.session_update(session_id=session_id, update=chunk)
        return acp.PromptResponse(stop_reason="end_turn")

    async def cancel(self, **_):
        """A turn ends too soon to be cancelled."""


if __name__ == "__main__":
    asyncio.run(acp.run_agent(EchoAgent()))
