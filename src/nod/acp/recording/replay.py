"""The state of one replay, shared by the player and its playbacks."""

from collections.abc import Callable
from dataclasses import dataclass, field

import anyio

from nod.acp.recording.exchanges import Exchange
from nod.acp.recording.guard import Guard
from nod.acp.recording.live_names import LiveNames
from nod.acp.recording.report import Report
from nod.base.notifier import Notifier
from nod.rpc.messages import Id, Message, Notification, Request, Response, encode
from nod.rpc.outbox import Outbox
from nod_protocol import ErrorCode, RpcError

BROKEN_OFF = RpcError(ErrorCode.INTERNAL_ERROR, "The recording ends here.")


@dataclass
class Replay:
    outbox: Outbox
    guard: Guard
    report: Report
    pause: float
    """The longest wait between two messages of the agent."""
    patience: float
    """How long work waits for a message that the recorded client sent during it."""
    names: LiveNames = field(default_factory=LiveNames)
    arrived: dict[Exchange, Request | Notification] = field(default_factory=dict)
    """The live message for each recorded one."""
    missed: set[Exchange] = field(default_factory=set)
    """The client's messages that did not come while their work waited."""
    open_requests: set[Exchange] = field(default_factory=set)
    asked: dict[Id, Response | None] = field(default_factory=dict)
    """The requests that went to the client, and its answers."""
    is_v2: bool = False
    has_ended: bool = False
    """Whether the client has closed its output."""
    notifier: Notifier = field(default_factory=Notifier)

    def send(self, message: Message) -> None:
        self.outbox.put(encode(message))

    async def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> None:
        """At most that long, and no longer than the client stays."""
        await anyio.lowlevel.checkpoint()
        with anyio.move_on_after(seconds):
            await self.notifier.until(lambda: seconds <= 0 or self.has_ended or until())

    def respond(self, exchange: Exchange, response: Response) -> None:
        """Answer the live request of that exchange, if it is open."""
        live = self.arrived.get(exchange)
        if isinstance(live, Request) and exchange in self.open_requests:
            self.open_requests.remove(exchange)
            error = response.error
            answer = self.names.apply(error.data if error else response.result, exchange.session)
            self.guard.trim(answer, live.params)
            if error:
                told = self.names.apply(error.message, exchange.session)
                self.send(Response(live.id, error=RpcError(error.code, told, answer)))
            else:
                self.send(Response(live.id, answer))

    def respond_as_recorded(self, exchange: Exchange) -> None:
        self.respond(exchange, exchange.response or Response(None, error=BROKEN_OFF))
