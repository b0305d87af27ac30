"""The client as the user: it approves calls, answers questions and holds the open files."""

from dataclasses import dataclass, field

import anyio.lowlevel

from nod import Answers, Editor
from nod.acp.server import approvals, cards, questions
from nod.acp.server.handshake import ClientFeatures
from nod.acp.server.v1.editor_files import EditorFiles
from nod.acp.server.v1.session import AcpSession
from nod.rpc.limited_channel import fits
from nod_protocol import RpcError
from nod_protocol.acp import v1 as acp
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    Questionnaire,
)


@dataclass(eq=False, repr=False)
class ClientUser:
    client: acp.RemoteClient
    features: ClientFeatures
    opened: AcpSession = field(init=False)
    """Set once it exists, before the event loop can ask anything."""

    @property
    def editor(self) -> Editor:
        files = EditorFiles(self.client.channel, lambda: self.opened)
        return Editor(
            read=files.read if self.features.read_files else None,
            write=files.write if self.features.write_files else None,
        )

    async def approve(self, request: ApprovalRequest) -> Approval | None:
        offered = approvals.options(request)
        session_id, call_id = await self.opened.surface(request)
        params = acp.RequestPermissionRequest(
            session_id=session_id, tool_call=_subject(request, call_id), options=offered
        )
        try:
            response = await self.client.request_permission(params)
        except RpcError as error:
            await approvals.failed("The permission request", error)
            return None
        match response.outcome:
            case acp.SelectedOutcome(option_id=chosen, meta=meta):
                return approvals.approval(request, chosen, meta or response.meta)
            case acp.CancelledOutcome():  # The user stopped the turn; `session/cancel` may lag.
                self.opened.session.cancel()
                await anyio.lowlevel.checkpoint()
        return None

    async def ask(self, asked: Questionnaire) -> Answers | None:
        if not self.features.forms:
            return None  # A permission request is no stand-in: a client may answer one by itself.
        await self.opened.caught_up()
        return await questions.by_form(self.client, self.opened.session.id, asked)


def _subject(request: ApprovalRequest, call_id: str) -> acp.ToolCallUpdate:
    content = [*approvals.preview(request), *map(cards.text, approvals.remarks(request))]
    subject = acp.ToolCallUpdate(
        tool_call_id=call_id,
        name=request.tool,
        title=request.card.title,
        kind=approvals.kind(request),
        status="pending",
        content=content or None,
        locations=cards.locations(request.card),
        raw_input=request.arguments,
    )
    return subject if fits(subject) else subject.model_copy(update={"raw_input": None})
