"""`_session/steering`: a message for the turn that is running."""

from dataclasses import dataclass
from typing import Literal

from nod import Session
from nod.acp.server.content import to_parts
from nod.acp.server.run_commands import run_command_in, typed_command
from nod.acp.server.v1.prompts import Prompts
from nod.acp.server.v1.session import AcpSession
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
        is_injected = False
        with self.prompts.scopes.open(params.session_id) as waiting:
            is_injected = await self._inject(opened, parts)
        if is_injected:
            has_begun = await self._turn_begins(params.session_id)
            await opened.session.flush()
            return SteeringResponse(outcome="injected" if has_begun else "failed")
        if waiting.cancel_called:  # The user's stop came after the message, so it covers that too.
            return SteeringResponse(outcome="failed")
        options = params.meta.steering if params.meta else None
        if options and options.idle_behavior == "promptRequired":
            return SteeringResponse(outcome="promptRequired")
        return SteeringResponse(outcome=await self._start_turn(opened, parts))

    async def _inject(self, opened: AcpSession, parts: list[Part]) -> bool:
        """A turn takes no message while it starts or ends, so this waits for either to be over."""
        session, command = opened.session, run_command_in(opened, parts)
        is_for_the_model = typed_command(session, parts)[0] is None
        while True:
            if command and session.is_busy:
                await command()
                return True
            can_steer = is_for_the_model and not self._is_command_starting(session.id)
            if can_steer and session.steer(parts):
                return True
            if not self.prompts.of(session.id):
                return False
            await self.prompts.progress.wait()

    def _is_command_starting(self, session_id: str) -> bool:
        """A turn such as `/compact` would hold a message unrecorded until its work is done."""
        return any(it.is_command and not it.has_begun for it in self.prompts.of(session_id))

    async def _turn_begins(self, session_id: str) -> bool:
        """Until then a message is only in memory, and a cancel, an error or a crash loses it."""
        prompts = self.prompts
        due = next((it for it in prompts.of(session_id) if it.turn and not it.cancelled), None)
        if due is None:
            return True
        await prompts.progress.until(lambda: due.has_begun or due not in prompts.open)
        return due.has_begun

    async def _start_turn(
        self, opened: AcpSession, parts: list[Part]
    ) -> Literal["startedNewTurn", "failed"]:
        """The turn outlasts the request. A failure is told in the chat, for want of a response."""
        prompts, reason = self.prompts, None
        try:
            prompt = prompts.accept(opened.session.id, is_steering=True)
        except RpcError as error:
            await opened.say(error.message)
            return "failed"

        async def run() -> None:
            nonlocal reason
            try:
                reason = await prompts.run(prompt, parts)
            except RpcError as error:
                await opened.say(error.message)

        self.tasks.start(run)
        await prompts.progress.until(lambda: prompt.has_begun or prompt not in prompts.open)
        return "startedNewTurn" if prompt.has_begun or reason == "end_turn" else "failed"
