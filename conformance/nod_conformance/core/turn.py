"""The API that a probe uses to talk to the client during a prompt turn."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from nod_conformance.core.agent import ScriptedAgent
from nod_conformance.core.transcript import Json, Line, as_list, dig

CUE = "nod/cue"

_PERSON_PATIENCE_SECONDS = 600

T = TypeVar("T")


class Failure(Exception):
    """The client violated the probe's requirement. The message says how."""


class ErrorResponse(Failure):
    """The client answered a valid request with an error."""


class NoResponse(Failure):
    """The client did not respond in time, and may be hung."""


class Disconnected(Failure):
    """The client closed the connection."""


class NotExercised(Exception):
    """The client never got into the situation that the requirement is about."""


def expect(passed: object, failure: str) -> None:
    if not passed:
        raise Failure(failure)


@contextmanager
def precondition(step: str) -> Iterator[None]:
    """A setup step. If it fails other than by an error, the requirement is not exercised."""
    try:
        yield
    except ErrorResponse:
        raise
    except Failure as failure:
        raise NotExercised(f"The kit could not {step}. {failure}") from failure


@dataclass(frozen=True)
class Harness:
    """The timeouts of a turn, and control of the agent's and the client's processes."""

    patience: float
    """Seconds to wait for a response."""
    attended: bool
    """Whether a person operates the client."""
    write_stderr: Callable[[int], Awaitable[None]]
    """Writes this many bytes to the agent's standard error."""
    exit_agent: Callable[[], Awaitable[None]]
    interrupt_client: Callable[[], bool]
    """Sends the client SIGINT. Returns False if that is not possible."""

    @property
    def user_patience(self) -> float:
        """Seconds to wait for a response that may need a person."""
        return _PERSON_PATIENCE_SECONDS if self.attended else self.patience


class Turn(ABC):
    """Each protocol version has a subclass."""

    def __init__(self, agent: ScriptedAgent, prompt: Line, folder: Path, harness: Harness) -> None:
        self.agent = agent
        self.connection = agent.connection
        self.transcript = agent.connection.transcript
        self.vary = agent.connection.vary
        self.prompt = prompt
        self.session_id = prompt.session_id
        self.folder = folder
        """An empty folder inside the session's `cwd`, removed when the turn ends."""
        self.harness = harness
        self.patience = harness.patience
        self.cleanup = AsyncExitStack()
        """Closed after each probe."""
        self.evidence_from = 0
        self._shared: dict[object, Any] = {}
        self._ping_index: int | None = None
        self._usual_code: object = None

    @abstractmethod
    def chunk(self, words: str) -> Json:
        """The update that adds these words to the agent's message."""

    @abstractmethod
    def ask_permission(self, title: str, **params: Any) -> Line:
        """Announce a tool call, and ask for it. `params` replace the request's own."""

    @abstractmethod
    def ping_candidates(self) -> list[tuple[str, Json]]:
        """Requests to ping with, from the least intrusive to the one that every client has."""

    @property
    def prompt_text(self) -> str:
        texts = [dig(block, "text") for block in as_list(self.prompt.params.get("prompt"))]
        return next((text.strip() for text in texts if isinstance(text, str)), "")

    def supports(self, capability: str) -> bool:
        return self.transcript.client_supports(capability)

    def is_custom(self, tag: object) -> bool:
        """Whether it is the client's own value in an open union. Version 1 has no such union."""
        return self.transcript.protocol > 1 and isinstance(tag, str) and tag.startswith("_")

    async def once(self, set_up: Callable[["Turn"], Awaitable[T]]) -> T:
        """The result of `set_up`, which runs once for all the probes of this turn."""
        if set_up not in self._shared:
            self._shared[set_up] = await set_up(self)
        result: T = self._shared[set_up]
        return result

    def start_evidence(self) -> None:
        """Leave the lines so far out of the current probe's evidence."""
        self.evidence_from = len(self.transcript.lines)

    def update(self, *updates: Json, session_id: str | None = None) -> None:
        self.connection.send_updates(session_id or self.session_id, *updates)

    def say(self, words: str, cue: str | None = None) -> None:
        """Send a chat message. `cue` gives the same instruction to an automated test driver."""
        self.update(self.chunk(f"{words}\n\n") | ({"_meta": {CUE: cue}} if cue else {}))

    def request(self, method: str, id_: str | int | None = None, /, **params: Any) -> Line:
        return self.connection.request(method, {"sessionId": self.session_id, **params}, id_)

    def elicit(self, **params: Any) -> Line:
        return self.request("elicitation/create", **params)

    @staticmethod
    def permission_options() -> list[Json]:
        """The usual ids in the usual order, so that only the probes of options depend on them."""
        return [
            {"optionId": "allow", "name": "Allow", "kind": "allow_once"},
            {"optionId": "reject", "name": "Reject", "kind": "reject_once"},
        ]

    async def response(self, request: Line, *, from_user: bool = False) -> Line:
        seconds = self.harness.user_patience if from_user else self.patience
        await self.connection.wait_for(lambda: self.connection.response_to(request), seconds)
        if answer := self.connection.response_to(request):
            return answer
        raise self._no_response(request, seconds)

    async def result(self, request: Line, *, from_user: bool = False) -> Json:
        answer = await self.response(request, from_user=from_user)
        if answer.is_error:
            raise ErrorResponse(f"The client answered {request.method} with an error.")
        return answer.result

    async def send(self, method: str, **params: Any) -> Line:
        """Send a request and return its response, which may be an error. `call` fails on one."""
        return await self.response(self.request(method, **params))

    async def call(self, method: str, **params: Any) -> Json:
        return await self.result(self.request(method, **params))

    def ping(self, id_: str | int | None = None, **extra: Any) -> Line:
        """Send the kind of request that the client has been seen to answer."""
        method, params = self.ping_candidates()[self._ping_index or 0]
        return self.request(method, id_, **params, **extra)

    async def sync(self) -> Line:
        """Ping and wait, so that the client has read all before it. An error response counts."""
        if self._ping_index is not None:
            return await self.response(self.ping())
        tried: list[Line] = []

        def answers() -> list[tuple[int, Line]]:
            found = enumerate(map(self.connection.response_to, tried))
            return [(index, answer) for index, answer in found if answer]

        pings = self.ping_candidates()
        for method, params in pings:
            tried.append(self.request(method, **params))
            seconds = self.patience / (1 if len(tried) == len(pings) else 4)
            if await self.connection.wait_for(answers, seconds):
                break
        if not answers():
            raise self._no_response(tried[0], self.patience)
        self._ping_index, answer = answers()[0]
        return answer

    async def settle(self) -> None:
        """Sync twice, since one ping may overtake a message that is still being handled."""
        await self.sync()
        await self.sync()

    async def require_responsive(self) -> Line:
        """Check that the client responds before the probe starts. Returns the ping's response."""
        with precondition("get an answer to an ordinary request"):
            answer = await self.sync()
        self._usual_code = answer.code
        self.start_evidence()
        return answer

    async def expect_served(self, ping: Line) -> Line:
        """The ping must not get an error that the one of `require_responsive` did not."""
        answer = await self.response(ping)
        if answer.is_error and answer.code != self._usual_code:
            raise ErrorResponse(f"The client now answers {ping.method} with error {answer.code}.")
        return answer

    @asynccontextmanager
    async def stays_responsive(self) -> AsyncIterator[None]:
        """The client must respond before the block, and still respond after it."""
        await self.require_responsive()
        yield
        for _ in range(2):  # The first ping may overtake a message that is still being handled.
            await self.expect_served(self.ping())

    @asynccontextmanager
    async def is_ignored(self) -> AsyncIterator[None]:
        """The notification that the block sends must get no reply, and not end the turn."""
        async with self.stays_responsive():
            yield
        lines = self.transcript.lines[self.evidence_from :]
        replies = [line for line in lines if line.is_response and line.answers is None]
        expect(not replies, "The client replied to the notification.")
        expect(self.agent.cancel_call(self.prompt) not in lines, "The client cancelled the turn.")

    def _no_response(self, request: Line, seconds: float) -> Failure:
        method = request.method
        if self.connection.closed:
            return Disconnected(f"The client closed the connection with {method} unanswered.")
        return NoResponse(f"The client did not answer {method} within {seconds:g} seconds.")
