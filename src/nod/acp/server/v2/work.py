"""Runs slash commands outside any turn, and stops a session's work."""

from functools import partial

import anyio

from nod import Result
from nod.acp.server.errors import rpc_error
from nod.acp.server.v2.session import AcpSession, Work
from nod.acp.server.v2.tree import Idle, failure
from nod_protocol.acp import v2 as acp

_CANCELLED = acp.IdleStateUpdate(stop_reason="cancelled")


async def start_command(view: AcpSession, echo: acp.UserMessage, run: Work) -> None:
    """A slash command has the states of a turn, and a message that is only live."""
    view.tree.commands.add(scope := anyio.CancelScope())
    view.spawn(partial(_run_command, view, run, scope))
    await view.update(echo)


async def _run_command(view: AcpSession, run: Work, scope: anyio.CancelScope) -> None:
    tree = view.tree
    end: Idle = _CANCELLED
    try:
        await view.send(tree.state_change())
        with scope:
            result = await run()
            reason = result.stop_reason if isinstance(result, Result) else "end_turn"
            end = acp.IdleStateUpdate(stop_reason=reason)
    except Exception as error:
        end = failure(rpc_error(error))
    await view.caught_up()
    if tree.is_in_turn and isinstance(end, acp.FailedStateUpdate) and end.error:
        await view.update(acp.Notice(severity="error", title=end.error.message))
    elif not isinstance(tree.end, acp.FailedStateUpdate):  # A turn's failure is still to be told.
        tree.end = end
    tree.commands.remove(scope)
    await view.send(tree.state_change())


async def cancelled_work_ended(view: AcpSession, *, is_command: bool) -> None:
    """Wait for cancelled work to report `idle`. Two turns need no wait: the record orders them."""
    tree = view.tree

    def is_ending() -> bool:
        is_turn_ending = tree.is_in_turn and not (tree.is_waiting or view.session.is_busy)
        return any(each.cancel_called for each in tree.commands) or (is_command and is_turn_ending)

    await view.progress.until(lambda: not (view.is_open and is_ending()))


def cancel_commands(view: AcpSession) -> None:
    for scope in view.tree.commands:
        scope.cancel()


async def stop_all(view: AcpSession) -> None:
    """Return when the client has been told. A deferred call goes on waiting, for other handles."""
    session, tree = view.session, view.tree
    cancel_commands(view)
    if session.is_busy:
        session.cancel()
    await view.caught_up()
    await view.progress.until(lambda: tree.is_idle or tree.is_waiting or not view.is_open)
    async with anyio.create_task_group() as stopping:
        for process in view.jobs.live.values():
            stopping.start_soon(process.stop)
    await view.progress.until(lambda: not (view.jobs.live and view.is_open))
    if tree.is_waiting:
        await view.update(_CANCELLED.model_copy(update={"background": []}))
