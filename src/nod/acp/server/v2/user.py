"""The client as the user: it approves calls and answers questions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from nod import Answers
from nod.acp.server import approvals, cards, questions
from nod.acp.server.handshake import ClientFeatures
from nod.acp.server.v2.conversion import call_content, convert
from nod.acp.server.v2.session import AcpSession
from nod.base.terminal_text import escape_invisible
from nod.rpc.limited_channel import fits
from nod_protocol import RpcError
from nod_protocol.acp import v1
from nod_protocol.acp import v2 as acp
from nod_protocol.calling import Channel
from nod_protocol.record import Approval, ApprovalRequest, CommandAccess, EditAccess, Questionnaire


class ClientUser:
    """Cancelling a question, as when another handle answers first, withdraws its request."""

    def __init__(self, channel: Channel, features: ClientFeatures) -> None:
        self._channel = channel
        self._features = features
        self._has_view = anyio.Event()

    def show_in(self, view: AcpSession) -> None:
        self._view = view
        self._has_view.set()

    async def approve(self, request: ApprovalRequest) -> Approval | None:
        """`cancelled` does not stop the turn: it is also what a dismissed question gives."""
        params = acp.RequestPermissionRequest(
            session_id=request.session_id,
            title=request.card.title,
            description="\n\n".join(approvals.remarks(request)) or None,
            subject=_subject(request),
            options=[convert(acp.PermissionOption, each) for each in approvals.options(request)],
        )
        async with self._asking(request.session_id, request.call_id):
            try:
                response = await acp.RemoteClient(self._channel).request_permission(params)
            except RpcError as error:
                await approvals.failed("The permission request", error)
                return None
        if not isinstance(outcome := response.outcome, acp.SelectedPermissionOutcome):
            return None
        return approvals.approval(request, outcome.option_id, outcome.meta or response.meta)

    async def ask(self, asked: Questionnaire) -> Answers | None:
        if not self._features.forms:
            return None
        async with self._asking(asked.session_id, asked.call_id):
            return await questions.by_form(v1.RemoteClient(self._channel), asked.session_id, asked)

    @asynccontextmanager
    async def _asking(self, session_id: str, call_id: str) -> AsyncIterator[None]:
        await self._has_view.wait()
        view = self._view
        await view.caught_up()
        try:
            with view.tree.asking(session_id, call_id) as node:
                await view.send(node.wrap(node.calls.set_status(call_id, "paused")))
                await view.send(view.tree.state_changes())
                yield
        except anyio.get_cancelled_exc_class():
            for each in view.tree.nodes():
                each.is_stopping = not view.session.is_busy
            raise
        await view.send(node.wrap(node.calls.set_status(call_id, "in_progress")))
        await view.send(view.tree.state_changes())


def _subject(request: ApprovalRequest) -> acp.RequestPermissionSubject:
    """A call's subject is a patch on it, so it has no status: one that runs may be asked about."""
    access = request.access
    if isinstance(access, CommandAccess):
        return acp.CommandPermissionSubject(
            command=escape_invisible(access.command), cwd=access.cwd, tool_call_id=request.call_id
        )
    changes = [access.change] if isinstance(access, EditAccess) and access.change else []
    call = acp.ToolCallPatch(
        tool_call_id=request.call_id,
        name=request.tool,
        title=request.card.title,
        kind=approvals.kind(request),
        content=call_content(approvals.preview(request), changes),
        locations=[convert(acp.ToolCallLocation, it) for it in cards.locations(request.card) or ()],
    )
    whole = call.model_copy(update={"raw_input": request.arguments})
    return acp.ToolCallPermissionSubject(tool_call=whole if fits(whole) else call)
