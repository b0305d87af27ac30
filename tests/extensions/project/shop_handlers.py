"""A user's handlers for both sides, and `shop_handlers.py engine|bare` to serve the agent's."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

import anyio
from shop import (
    AgentCaller,
    AgentExtension,
    ClientCaller,
    ClientExtension,
    Empty,
    Line,
    Lines,
    Order,
    Outcome,
    Product,
    Query,
    Receipt,
    Steering,
)
from shop.extensions import CONFIRM

import nod
import nod.acp
from nod_protocol import RpcError
from nod_protocol.acp import v1

FAILURES: dict[str, Callable[[], Exception]] = {
    "crash": lambda: KeyError("a secret"),
    "busy": lambda: nod.SessionBusy("Come back later."),
    "timeout": TimeoutError,
}


class Desk(AgentExtension["nod.Session"]):
    """Some items make it go wrong, each in the way that its name says."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    async def order(self, params: Order) -> Receipt:
        session = await self.connection.session(params.session_id)
        client = ClientCaller(self.connection.channel)
        if error := FAILURES.get(params.item):
            raise error()
        match params.item:
            case "invalid result":
                return Receipt(cwd="", codes=[1, 1])
            case "long result":
                return Receipt(cwd="x" * 2**23)
            case "invalid call" | "long call" as item:
                await client.log(Line(text="x" * 2**23 if item == "long call" else "forbidden"))
            case "busy in a task":
                async with anyio.create_task_group():
                    raise FAILURES["busy"]()
            case "unknown call":
                await client.confirm(Line(text="Are you there?"))
            case "hang":
                try:
                    await client.log(Line(text="waiting"))
                    await anyio.sleep_forever()
                finally:
                    self.lines.append("cancelled")
            case _ if self.connection.supports(CONFIRM):
                if not await client.confirm(Line(text=f"{params.count} {params.item}?")):
                    raise RpcError(4001, "The user said no.", {"item": params.item})
                await client.log(Line(text=f"{params.item}, due {params.due!r}"))
            case _:
                pass
        return Receipt(cwd=str(session.cwd))

    async def log(self, params: Line) -> None:
        self.lines.append(params.text)

    async def list(self, params: Empty) -> Lines:
        return self.lines

    async def find(self, params: Query) -> Product | None:
        name: str | None = getattr(params, "name", None)
        return Product(name=name) if name else None

    async def steer(self, params: Steering) -> Outcome:
        session = await self.connection.session(params.session_id)
        if session.steer(params.text):
            return "injected"
        session.enqueue(params.text)
        return "startedNewTurn"

    async def ping(self, params: Empty) -> Empty:
        if self.connection.supports("_shop/ping"):
            await ClientCaller(self.connection.channel).ping(params)
        return Empty()


@dataclass(frozen=True)
class Screen(ClientExtension):
    seen: list[str] = field(default_factory=list[str])

    async def confirm(self, params: Line) -> bool:
        self.seen.append(params.text)
        return "cake" not in params.text

    async def log(self, params: Line) -> None:
        self.seen.append(params.text)

    async def ping(self, params: Empty) -> Empty:
        if self.connection.supports("_shop/log"):
            await AgentCaller(self.connection.channel).log(Line(text="pong"))
        return Empty()


class Bare(v1.BaseAgent):
    def __init__(self, client: v1.RemoteClient) -> None:
        self.client = ClientCaller(client.channel)

    async def initialize(self, params: v1.InitializeRequest) -> v1.InitializeResponse:
        capabilities = v1.AgentCapabilities(meta={"own": 1, "_shop/log": {"version": 2}})
        return v1.InitializeResponse(protocol_version=1, agent_capabilities=capabilities)

    async def new_session(self, params: v1.NewSessionRequest) -> v1.NewSessionResponse:
        return v1.NewSessionResponse(session_id="only")

    async def prompt(self, params: v1.PromptRequest) -> v1.PromptResponse:
        await self.client.log(Line(text="prompted"))
        return v1.PromptResponse(stop_reason="end_turn")

    async def cancel(self, params: v1.CancelNotification) -> None:
        pass

    async def other_request(self, method: str, params: object) -> str:
        return f"other {method}"


async def main() -> None:
    if sys.argv[1] == "bare":
        await nod.acp.run_agent(Bare, extensions=[Desk()])
    else:
        await nod.acp.serve(lambda: nod.Agent(), extensions=[Desk()])


if __name__ == "__main__":
    anyio.run(main)
