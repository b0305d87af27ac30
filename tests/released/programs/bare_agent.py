import anyio

import nod.acp
from nod_protocol.acp import v1


class Echo(v1.BaseAgent):
    def __init__(self, client: v1.Client) -> None:
        self.client = client

    async def initialize(self, params: v1.InitializeRequest) -> v1.InitializeResponse:
        return v1.InitializeResponse(protocol_version=1)

    async def new_session(self, params: v1.NewSessionRequest) -> v1.NewSessionResponse:
        return v1.NewSessionResponse(session_id="only")

    async def prompt(self, params: v1.PromptRequest) -> v1.PromptResponse:
        for block in params.prompt:
            chunk = v1.AgentMessageChunk(content=block)
            await self.client.session_update(
                v1.SessionNotification(session_id="only", update=chunk)
            )
        return v1.PromptResponse(stop_reason="end_turn")

    async def cancel(self, params: v1.CancelNotification) -> None:
        """A turn is over too soon to be cancelled."""


anyio.run(nod.acp.run_agent, Echo)
