"""A request to the model outside the conversation: no history, no tools, and nothing shown."""

from nod.base.events import Delta, TextDelta
from nod.engine.context import SessionContext
from nod.engine.retries import Retries
from nod.providers import ModelError, Request
from nod.providers.model import Purpose
from nod_protocol.record import Code, SideUsage, TextPart, UserMessage


async def side_request(session: SessionContext, purpose: Purpose, system: str, prompt: str) -> str:
    message = UserMessage(source="context", content=[TextPart(text=prompt)])
    request = Request(system=system, messages=[message], purpose=purpose, session_id=session.id)
    retries = Retries()
    pieces: list[str] = []

    async def keep(delta: Delta) -> None:
        if isinstance(delta, TextDelta):
            pieces.append(delta.text)

    while True:
        try:
            reply = await session.model.reply(request, keep)
        except ModelError as error:
            pieces.clear()
            await retries.recover(error)
        else:
            session.append(SideUsage(purpose=purpose, model=session.model.id, usage=reply.usage))
            if reply.finish == "window":
                raise ModelError(Code.CONTEXT_LENGTH, f"The {purpose} filled the model's window.")
            if reply.finish != "stop":
                raise ModelError(Code.PROVIDER_ERROR, f"The {purpose} ended early: {reply.finish}.")
            return "".join(pieces)
