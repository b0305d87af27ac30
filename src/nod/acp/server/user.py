"""The client as the user: it approves calls, answers questions and holds the open files."""

import json
import logging
from dataclasses import dataclass, field

import anyio.lowlevel

from nod import Answers, Editor
from nod.acp.server import cards, questions
from nod.acp.server.editor_files import EditorFiles
from nod.acp.server.handshake import ClientFeatures
from nod.acp.server.session import AcpSession
from nod.base.terminal_text import escape_invisible
from nod.rpc import ConnectionClosed
from nod.rpc.limited_channel import fits
from nod_protocol import RpcError
from nod_protocol.acp import v1 as acp
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    CommandAccess,
    EditAccess,
    FileChange,
    PlanAccess,
    Questionnaire,
    ToolAccess,
)

# avante's inline buttons take any id but `allow`, `allow_once` and `allow_always` as a rejection.
_OPTIONS = (
    acp.PermissionOption(option_id="allow", name="Allow", kind="allow_once"),
    acp.PermissionOption(
        option_id="allow_always", name="Allow for this session", kind="allow_always"
    ),
    acp.PermissionOption(option_id="reject", name="Reject", kind="reject_once"),
)
_PLAN_OPTIONS = (
    acp.PermissionOption(option_id="allow", name="Accept the plan", kind="allow_once"),
    acp.PermissionOption(option_id="reject", name="Keep planning", kind="reject_once"),
)

_log = logging.getLogger("nod.acp")


@dataclass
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
        """Only an option that was offered counts as an answer."""
        options = _PLAN_OPTIONS if isinstance(request.access, PlanAccess) else _OPTIONS
        offered = [each for each in options if request.grant or each.kind != "allow_always"]
        session_id, call_id = await self.opened.surface(request)
        params = acp.RequestPermissionRequest(
            session_id=session_id, tool_call=_subject(request, call_id), options=offered
        )
        try:
            response = await self.client.request_permission(params)
        except RpcError as error:
            await _failed("The permission request", error)
            return None
        match response.outcome:
            case acp.SelectedOutcome(option_id=chosen) if any(
                chosen == each.option_id for each in offered
            ):
                note = (response.outcome.meta or response.meta or {}).get("note")
                note = note if isinstance(note, str) else None
                decision = "allow_session" if chosen == "allow_always" else chosen
                return Approval.model_validate({"decision": decision, "note": note})
            case acp.CancelledOutcome():  # The user stopped the turn; `session/cancel` may lag.
                self.opened.session.cancel()
                await anyio.lowlevel.checkpoint()
        return None

    async def ask(self, asked: Questionnaire) -> Answers | None:
        if not self.features.forms:
            return None  # A permission request is no stand-in: a client may answer one by itself.
        await self.opened.caught_up()
        try:
            return await questions.by_form(self.client, self.opened.session.id, asked)
        except RpcError as error:
            await _failed("Asking the user", error)
            return None


async def _failed(what: str, error: RpcError) -> None:
    """A client that has gone has not passed. Its question is withdrawn when it is detached."""
    _log.warning("%s failed: %s", what, error)
    if isinstance(error, ConnectionClosed):
        await anyio.sleep_forever()


def _subject(request: ApprovalRequest, call_id: str) -> acp.ToolCallUpdate:
    """The call as it would run: with its diff, or its exact command."""
    content: list[acp.ToolCallContent] = []
    match request.access:
        case EditAccess(change=FileChange() as change):
            content.append(cards.diff(change))
        case CommandAccess(command=command, shell=shell):
            content.append(cards.verbatim(escape_invisible(command), shell))
        case PlanAccess(plan=plan):
            content.append(cards.text(plan))
        case ToolAccess() if request.arguments:
            shown = json.dumps(request.arguments, indent=2, ensure_ascii=False)
            content.append(cards.verbatim(escape_invisible(shown), "json"))
    if request.reason:
        content.append(cards.text(request.reason))
    if request.grant:
        content.append(cards.text(f"“Allow for this session” covers {request.grant}."))
    subject = acp.ToolCallUpdate(
        tool_call_id=call_id,
        name=request.tool,
        title=request.card.title,
        kind="switch_mode" if isinstance(request.access, PlanAccess) else request.card.kind,
        status="pending",
        content=content or None,
        locations=cards.locations(request.card),
        raw_input=request.arguments,
    )
    return subject if fits(subject) else subject.model_copy(update={"raw_input": None})
