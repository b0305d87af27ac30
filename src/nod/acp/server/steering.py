"""`_session/steering`: a message for the turn that is running."""

from dataclasses import dataclass
from typing import Literal

from nod import Session
from nod.acp.server.content import to_parts
from nod.acp.server.prompts import Prompts
from nod.acp.server.run_commands import run_command_in, typed_command
from nod.acp.server.session import AcpSession
from nod.base.background_tasks import BackgroundTasks
from nod_protocol import RpcError
from nod_protocol.acp.steering import AgentExtension, SteeringRequest, SteeringResponse
from nod_protocol.record import Part


@dataclass
class Steering(AgentExtension[Session]):
    prompts: Prompts
    tasks: BackgroundTasks

    async def steer(self, params: SteeringRequest) -> SteeringResponse:
        parts, opened = to_parts(params.prompt), await self.prompts.find(params.session_id)
        if await self._inject(opened, parts):
            return SteeringResponse(outcome="injected")
        options = params.meta.steering if params.meta else None
        if options and options.idle_behavior == "promptRequired":
            return SteeringResponse(outcome="promptRequired")
        return SteeringResponse(outcome=await self._start_turn(opened, parts))

    async def _inject(self, opened: AcpSession, parts: list[Part]) -> bool:
        """A turn takes no message while it starts or ends, so this waits for either to be over."""
        session = opened.session
        if command := run_command_in(opened, parts):
            if is_busy := session.is_busy:
                await command()
            return is_busy
        needs_own_turn = typed_command(session, parts)[0] is not None
        while needs_own_turn or not session.steer(parts):
            if not self.prompts.of(session.id):
                return False
            await opened.progress.wait()
        await session.flush()
        return True

    async def _start_turn(
        self, opened: AcpSession, parts: list[Part]
    ) -> Literal["startedNewTurn", "failed"]:
        """The turn outlasts the request. A failure is told in the chat, for want of a response."""
        try:
            prompt = self.prompts.accept(opened.session.id, is_steering=True)
        except RpcError as error:
            await opened.say(error.message)
            return "failed"
        turns, failures = opened.turns_begun, list[RpcError]()

        async def run() -> None:
            try:
                await self.prompts.run(prompt, parts)
            except RpcError as error:
                failures.append(error)
                await opened.say(error.message)

        self.tasks.start(run)
        await opened.progress.until(lambda: opened.turns_begun > turns or prompt.answered.is_set())
        has_failed = opened.turns_begun == turns and (failures or prompt.cancelled)
        return "failed" if has_failed else "startedNewTurn"
