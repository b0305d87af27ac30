"""The one path to a model. Steps, summaries and reviews all take it."""

from dataclasses import replace
from typing import Protocol, TypeVar

import anyio.lowlevel

from nod.base.events import Delta
from nod.base.secret_values import could_be_secret
from nod.engine.retries import Retries
from nod.engine.session import EngineSession
from nod.engine.steering import steering
from nod.engine.tracing import traced
from nod.providers import ModelError, Reply, Request, Show
from nod.record.conversation import CHARACTERS_PER_TOKEN, counted
from nod_protocol.record import RequestPrepare, Usage

Answer = TypeVar("Answer", covariant=True)


class Exchange(Protocol[Answer]):
    """What differs between a step and a side request: what is asked, and what is recorded."""

    @property
    def input_tokens(self) -> int:
        """About how large the request is."""

    def request(self) -> Request: ...

    def begin(self) -> None:
        """A try is about to be sent."""

    async def show(self, delta: Delta) -> None: ...

    async def accept(self, reply: Reply) -> Answer | None:
        """None asks for another try."""

    async def recover(self, error: ModelError) -> bool:
        """A try has failed. True if that is dealt with, and the next needs no wait."""

    def abandon(self) -> None:
        """A try was cancelled, or broke in a way that no other would mend."""


async def request_model(session: EngineSession, exchange: Exchange[Answer]) -> Answer:
    """Raises `BudgetExceeded` before a try for which the prompt's budget has nothing left."""
    retries = Retries()
    while True:
        outcome = await _try_once(session, exchange)
        if isinstance(outcome, ModelError):
            if not await exchange.recover(outcome):
                await retries.recover(outcome)
            learn_secrets(session)
        elif (answer := await exchange.accept(outcome)) is not None:
            return answer


def cost_of(session: EngineSession, usage: Usage) -> float | None:
    """Unknown, and not 0, if the server did not count the tokens."""
    return session.model.cost(usage) if counted(usage) else None


def learn_secrets(session: EngineSession) -> None:
    """Take note of the providers' keys, which a sign-in may have changed."""
    session.tree.secrets.update(filter(could_be_secret, session.tree.provider_secrets()))


async def _try_once(session: EngineSession, exchange: Exchange[Answer]) -> Reply | ModelError:
    """Tokens that the server does not count, as of a reply that breaks off, are guessed."""
    await anyio.lowlevel.checkpoint_if_cancelled()
    await session.events.drain()
    input_tokens, written, usage = exchange.input_tokens, 0, Usage()

    async def show(delta: Delta) -> None:
        nonlocal written
        written += len(delta.text)
        await exchange.show(delta)

    async with session.root.turn.budget.request(session.model, input_tokens) as charge:
        request = await _prepare(session, exchange)
        exchange.begin()
        await session.flush()
        await anyio.lowlevel.checkpoint_if_cancelled()
        try:
            reply = await _reply(session, request, show)
        except ModelError as error:
            return error
        except BaseException:
            exchange.abandon()
            raise
        else:
            usage, written = reply.usage, written + sum(len(it.arguments) for it in reply.calls)
            return reply
        finally:
            if written and not counted(usage):
                output_tokens = written // CHARACTERS_PER_TOKEN
                usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
            charge(usage)


@traced("chat")
async def _reply(session: EngineSession, request: Request, show: Show) -> Reply:
    return await session.model.reply(request, show)


async def _prepare(session: EngineSession, exchange: Exchange[Answer]) -> Request:
    """Again if the user steers while a watcher has it: the record would call that message read."""
    while True:
        steers = len(steering(session.record).messages)
        request = await _through_watchers(session, exchange.request())
        if steers == len(steering(session.record).messages):
            return request


async def _through_watchers(session: EngineSession, request: Request) -> Request:
    if not session.watchers.watch(RequestPrepare):
        return request
    fact = await session.watchers.pass_through(
        RequestPrepare(
            purpose=request.purpose,
            system=request.system,
            tools=list(request.tools),
            messages=list(request.messages),
        )
    )
    changed = ("system", "tools", "messages", "required_call")
    return replace(request, **{name: getattr(fact, name) for name in changed})
