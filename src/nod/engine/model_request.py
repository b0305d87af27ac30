"""The one path to a model. Steps, summaries and reviews all take it."""

from dataclasses import replace
from typing import Protocol, TypeVar

import anyio.lowlevel

from nod.base.events import Delta
from nod.base.secret_values import could_be_secret
from nod.engine.retries import Retries
from nod.engine.session import EngineSession
from nod.providers import ModelError, Reply, Request
from nod_protocol.record import RequestPrepare

Answer = TypeVar("Answer", covariant=True)


class Exchange(Protocol[Answer]):
    """What differs between a step and a side request: what is asked, and what is recorded."""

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
    retries = Retries()
    while True:
        await anyio.lowlevel.checkpoint_if_cancelled()
        await session.events.drain()
        request = await _through_watchers(session, exchange.request())
        exchange.begin()
        await session.flush()
        await anyio.lowlevel.checkpoint_if_cancelled()
        try:
            reply = await session.model.reply(request, exchange.show)
        except ModelError as error:
            if not await exchange.recover(error):
                await retries.recover(error)
            learn_secrets(session)
        except BaseException:
            exchange.abandon()
            raise
        else:
            if (answer := await exchange.accept(reply)) is not None:
                return answer


def learn_secrets(session: EngineSession) -> None:
    """Take note of the providers' keys, which a sign-in may have changed."""
    session.tree.secrets.update(filter(could_be_secret, session.tree.provider_secrets()))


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
    return replace(request, system=fact.system, tools=fact.tools, messages=fact.messages)
