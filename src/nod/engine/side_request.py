"""A request to the model outside the conversation: no history, no tools, and nothing shown."""

from nod.base.events import Delta, TextDelta
from nod.engine.model_request import cost_of, request_model
from nod.engine.session import EngineSession
from nod.providers import ModelError, Reply, Request
from nod.providers.model import Purpose
from nod.record.conversation import CHARACTERS_PER_TOKEN, guess_tokens
from nod_protocol.record import Code, SideUsage, TextPart, UserMessage


async def side_request(session: EngineSession, purpose: Purpose, system: str, prompt: str) -> str:
    message = UserMessage(source="context", content=[TextPart(text=prompt)])
    request = Request(system=system, messages=[message], purpose=purpose, session_id=session.id)
    return await request_model(session, _SideExchange(session, request))


class _SideExchange:
    """Only its tokens are recorded."""

    def __init__(self, session: EngineSession, request: Request) -> None:
        self._session = session
        self._request = request
        self._pieces: list[str] = []

    @property
    def input_tokens(self) -> int:
        system = len(self._request.system) // CHARACTERS_PER_TOKEN
        return system + sum(map(guess_tokens, self._request.messages))

    def request(self) -> Request:
        return self._request

    def begin(self) -> None:
        self._pieces.clear()

    async def show(self, delta: Delta) -> None:
        if isinstance(delta, TextDelta):
            self._pieces.append(delta.text)

    async def accept(self, reply: Reply) -> str:
        purpose, model = self._request.purpose, self._session.model.id
        cost = cost_of(self._session, reply.usage)
        self._session.append(SideUsage(purpose=purpose, model=model, usage=reply.usage, cost=cost))
        if reply.finish == "window":
            raise ModelError(Code.CONTEXT_LENGTH, f"The {purpose} filled the model's window.")
        if reply.finish != "stop":
            raise ModelError(Code.PROVIDER_ERROR, f"The {purpose} ended early: {reply.finish}.")
        return "".join(self._pieces)

    async def recover(self, error: ModelError) -> bool:
        return False

    def abandon(self) -> None:
        self._pieces.clear()
