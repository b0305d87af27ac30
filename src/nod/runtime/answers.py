"""Which answers a session takes. One that it refuses changes nothing."""

from nod.base.errors import NodError, NotPending, SettingsError
from nod.engine.deferrals import Answer
from nod.engine.opening import assemble_opening
from nod.engine.session import EngineSession
from nod.record import TurnProgress
from nod_protocol.record import Approval


def require_decision(approval: object) -> None:
    if not isinstance(approval, Approval):
        raise NodError(f"The answer must be a nod.Approval, and {approval!r} is not.")
    if approval.decision == "defer":
        raise NodError("`defer` is no answer to a call that waits already. Allow it or reject it.")


def require_unstarted(session: EngineSession, call_id: str) -> None:
    """In a running turn, the call may be just about to wait."""
    if all(call.id != call_id for call in session.fold(TurnProgress).unstarted_calls):
        require_pending(session, call_id)


def require_pending(session: EngineSession, call_id: str) -> None:
    progress = session.fold(TurnProgress)
    if not isinstance(call_id, str) or call_id not in progress.call_ids:
        raise NotPending(f"The session {session.id} has no call {str(call_id)[:200]!r}.")
    if call_id in progress.deferred:
        return
    if any(call.id == call_id for call in progress.unstarted_calls):
        raise NotPending(f"The call {call_id!r} comes after one that waits. Answer that one first.")
    raise NotPending(
        f"The call {call_id!r} is not waiting: it was answered already, or ended with its turn."
    )


async def require_tool(session: EngineSession, answer: Answer) -> None:
    """Or the approval would be spent on a call that cannot run."""
    if answer.approval.decision == "reject":
        return
    name, advice = answer.request(session).tool, "Open it with the tools that it had."
    if name.startswith("mcp__") and name not in session.registry.tools:
        advice = "Its MCP server is not configured here, or has not started."
        await assemble_opening(session)
    if name not in session.registry.tools:
        raise SettingsError(
            f"The call still waits, since this session has no tool {name!r}. {advice}"
        )
