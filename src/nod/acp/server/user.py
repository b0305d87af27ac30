"""The client as the user: it approves calls, answers questions and holds the open files."""

import json
import logging
from dataclasses import dataclass, field
from pathlib import Path

import anyio.lowlevel

from nod import Answers, Editor
from nod.acp.server import cards, questions
from nod.acp.server.handshake import ClientFeatures
from nod.acp.server.session import AcpSession
from nod.base.errors import ToolError
from nod.base.terminal_text import escape_invisible
from nod.rpc import ConnectionClosed
from nod.rpc.limited_channel import fits
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp import v1 as acp
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    CommandAccess,
    EditAccess,
    FileChange,
    Questionnaire,
    ToolAccess,
)

_log = logging.getLogger("nod.acp")


@dataclass
class ClientUser:
    client: acp.Client
    features: ClientFeatures
    opened: AcpSession = field(init=False)
    """Set once it exists, before the event loop can ask anything."""

    @property
    def editor(self) -> Editor:
        return Editor(
            read=self._read if self.features.read_files else None,
            write=self._write if self.features.write_files else None,
        )

    async def approve(self, request: ApprovalRequest) -> Approval | None:
        """Only an option that was offered counts as an answer."""
        choices = [("allow", "Allow", "allow_once"), ("reject", "Reject", "reject_once")]
        if request.grant:
            choices.insert(1, ("allow_session", "Allow for this session", "allow_always"))
        options = [{"optionId": id_, "name": name, "kind": kind} for id_, name, kind in choices]
        session_id, call_id = await self.opened.surface(request)
        subject = _subject(request, call_id)
        params = {"sessionId": session_id, "toolCall": subject, "options": options}
        try:
            response = await self.client.request_permission(
                acp.RequestPermissionRequest.model_validate(params)
            )
        except RpcError as error:
            await _failed("The permission request", error)
            return None
        match response.outcome:
            case acp.SelectedOutcome(option_id=chosen) if any(chosen == id_ for id_, *_ in choices):
                note = (response.outcome.meta or response.meta or {}).get("note")
                note = note if isinstance(note, str) else None
                return Approval.model_validate({"decision": chosen, "note": note})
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

    async def _read(self, path: Path) -> str | None:
        params = acp.ReadTextFileRequest(session_id=self.opened.session.id, path=str(path))
        try:
            return (await self.client.read_text_file(params)).content
        except RpcError as error:
            if error.code == ErrorCode.RESOURCE_NOT_FOUND:
                return None
            raise ToolError(f"The editor could not read {path}: {error}") from None

    async def _write(self, path: Path, text: str) -> None:
        params = acp.WriteTextFileRequest(
            session_id=self.opened.session.id, path=str(path), content=text
        )
        try:
            await self.client.write_text_file(params)
        except RpcError as error:
            raise ToolError(f"The editor could not write {path}: {error}") from None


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
        kind=request.card.kind,
        status="pending",
        content=content or None,
        locations=cards.locations(request.card),
        raw_input=request.arguments,
    )
    return subject if fits(subject) else subject.model_copy(update={"raw_input": None})
