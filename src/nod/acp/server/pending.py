"""Asks a client about the calls that another handle has left waiting for an approval."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from nod import Approval, ApprovalRequest, Entry, NotPending, Session
from nod.base.race import race

Approve = Callable[[ApprovalRequest], Awaitable[Approval | None]]


async def answer_pending(session: Session, approve: Approve) -> None:
    """Ask until no call waits, or the user gives no answer. Raises what `Session.answer` does."""
    while (pending := session.pending) and (approval := await _ask(session, pending[0], approve)):
        with suppress(NotPending):
            await session.enqueue_answer(pending[0].call_id, approval).result()


async def _ask(session: Session, request: ApprovalRequest, approve: Approve) -> Approval | None:
    """The question is withdrawn if the turn goes on, or ends, without its answer."""
    approval = None

    async def ask() -> None:
        nonlocal approval
        approval = await approve(request)

    async def outdated() -> None:
        async for event in events:
            if isinstance(event, Entry) and event.kind in ("turn/resume", "turn/end"):
                return

    async with session.subscribe(after=len(session.entries) - 1) as events:
        await race(ask, outdated)
    return approval
