"""A prompt turn, as a probe sees it."""

import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, Protocol

from nod_conformance.core import samples
from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.transcript import Json, Line, dig, items

CUE = "nod/cue"
UNKNOWN_METHOD = "_nod/no_such_method"

ALLOW_OR_REJECT = [
    {"optionId": "allow", "name": "Allow", "kind": "allow_once"},
    {"optionId": "reject", "name": "Reject", "kind": "reject_once"},
]


class Failure(Exception):
    """The client broke the probe's requirement. The text says what it did."""


class Silence(Failure):
    """It did not answer in time, and may be stuck."""


class Gone(Failure):
    """It closed the connection."""


class Unexercised(Exception):
    """The client never got into the situation that the requirement is about."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure(otherwise)


@contextmanager
def given(step: str) -> Iterator[None]:
    """A step that only sets the stage: its failure is not this requirement's."""
    try:
        yield
    except Failure as failure:
        raise Unexercised(f"The kit could not {step}. {failure}") from failure


class Host(Protocol):
    """The processes around a connection."""

    patience: float
    """Seconds that a program gets for an answer."""
    user_patience: float
    """Seconds for an answer that may need a person."""

    async def log(self, size: int) -> None:
        """Write this many bytes to the agent's standard error."""

    async def die(self) -> None:
        """End the agent's process."""

    def interrupt(self) -> bool:
        """Press Ctrl-C for the client, if that can be done."""


class Turn:
    def __init__(self, agent: ScriptedAgent, prompt: Line, folder: Path, host: Host) -> None:
        self.agent = agent
        self.wire = agent.wire
        self.prompt = prompt
        self.session_id = str(prompt.params.get("sessionId"))
        self.folder = folder
        """An empty folder inside the session's `cwd`, which goes when the turn ends."""
        self.host = host
        self.cleanup = AsyncExitStack()
        """Closed after each probe."""
        self.evidence_from = 0
        self.shared: dict[str, Any] = {}
        """What one probe leaves for the next."""
        self._ping: int | None = None

    @property
    def words(self) -> str:
        """What the user typed."""
        texts = [dig(block, "text") for block in items(self.prompt.params.get("prompt"))]
        return next((text.strip() for text in texts if isinstance(text, str)), "")

    def offers(self, capability: str) -> bool:
        return self.wire.transcript.client_offers(capability)

    def fresh(self, name: str) -> str:
        return f"{name}-{secrets.token_hex(3)}"

    def begin(self) -> None:
        """The evidence starts here."""
        self.evidence_from = len(self.wire.transcript.lines)

    def update(self, *updates: Json, session_id: str | None = None) -> None:
        for update in updates:
            params = {"sessionId": session_id or self.session_id, "update": update}
            self.wire.notify("session/update", params)

    def say(self, words: str, cue: str | None = None) -> None:
        """Tell the user. A cue says the same to a program that stands in for one."""
        self.update(samples.chunk(f"{words}\n\n") | ({"_meta": {CUE: cue}} if cue else {}))

    def start(self, method: str, **params: Any) -> Line:
        return self.wire.request(method, {"sessionId": self.session_id, **params})

    def ask_permission(self, title: str, **params: Any) -> Line:
        call = {"toolCallId": self.fresh("call"), "title": title, "kind": "other"}
        self.update({"sessionUpdate": "tool_call", **call}, session_id=params.get("sessionId"))
        params = {"toolCall": call, "options": ALLOW_OR_REJECT, **params}
        return self.start("session/request_permission", **params)

    async def answer(self, request: Line, *, from_user: bool = False) -> Line:
        seconds = self.host.user_patience if from_user else self.host.patience
        await self.wire.bell.until(
            lambda: self.wire.answer_to(request) or self.wire.closed, seconds
        )
        if answer := self.wire.answer_to(request):
            return answer
        raise self._unanswered(request, seconds)

    async def result(self, request: Line, *, from_user: bool = False) -> Json:
        answer = await self.answer(request, from_user=from_user)
        expect(not answer.is_error, f"The client answered {request.method} with an error.")
        return answer.result

    async def call(self, method: str, **params: Any) -> Json:
        return await self.result(self.start(method, **params))

    def ping(self, id_: str | int | None = None, **extra: Any) -> Line:
        """Send the kind of request that the client has been seen to answer."""
        method, params = self._pings()[self._ping or 0]
        return self.wire.request(method, {"sessionId": self.session_id, **params, **extra}, id_)

    async def sync(self) -> Line:
        """Return once the client has read all that was sent. Any answer will do, an error too."""
        if self._ping is not None:
            return await self.answer(self.ping())
        tried: list[Line] = []

        def answers() -> list[tuple[int, Line]]:
            found = enumerate(map(self.wire.answer_to, tried))
            return [(index, answer) for index, answer in found if answer]

        pings = self._pings()
        for method, params in pings:
            tried.append(self.start(method, **params))
            seconds = self.host.patience / (1 if len(tried) == len(pings) else 4)
            if await self.wire.bell.until(lambda: answers() or self.wire.closed, seconds):
                break
        if not answers():
            raise self._unanswered(tried[0], self.host.patience)
        self._ping, answer = answers()[0]
        return answer

    async def control(self) -> Line:
        """See that the client answers before the probe does anything to it."""
        with given("get an answer to an ordinary request"):
            answer = await self.sync()
        self.begin()
        return answer

    @asynccontextmanager
    async def survived(self) -> AsyncIterator[None]:
        """The client answers before the block, and must still answer after it."""
        await self.control()
        yield
        await self.sync()
        await self.sync()  # What the first one overtook has taken effect by now.

    def _pings(self) -> list[tuple[str, Json]]:
        """Requests to try, from the least intrusive to the one that every client must know."""
        call = {"toolCallId": "ping", "title": "Are you there? Choose any option."}
        pings: list[tuple[str, Json]] = [
            ("_nod/ping", {}),
            ("session/request_permission", {"toolCall": call, "options": ALLOW_OR_REJECT}),
        ]
        if self.offers("fs.readTextFile"):
            if not (path := self.folder / "ping.txt").exists():
                path.write_bytes(b"ping")
            pings.insert(0, ("fs/read_text_file", {"path": str(path)}))
        return pings

    def _unanswered(self, request: Line, seconds: float) -> Failure:
        if self.wire.closed:
            return Gone(f"The client closed the connection with {request.method} unanswered.")
        return Silence(f"The client did not answer {request.method} within {seconds:g} seconds.")
