"""Permission requests, as far as both versions share them."""

import json
import logging

import anyio

from nod.acp.server import cards
from nod.base.terminal_text import escape_invisible
from nod.rpc import ConnectionClosed
from nod_protocol import RpcError
from nod_protocol.acp import v1 as acp
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    CommandAccess,
    EditAccess,
    FileChange,
    PlanAccess,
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


def options(request: ApprovalRequest) -> list[acp.PermissionOption]:
    known = _PLAN_OPTIONS if isinstance(request.access, PlanAccess) else _OPTIONS
    return [each for each in known if request.grant or each.kind != "allow_always"]


def approval(request: ApprovalRequest, chosen: str, meta: acp.Meta) -> Approval | None:
    """Only an option that was offered counts as an answer."""
    if all(chosen != each.option_id for each in options(request)):
        return None
    note = (meta or {}).get("note")
    decision = "allow_session" if chosen == "allow_always" else chosen
    return Approval.model_validate(
        {"decision": decision, "note": note if isinstance(note, str) else None}
    )


def preview(request: ApprovalRequest) -> list[acp.ToolCallContent]:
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
    return content


def remarks(request: ApprovalRequest) -> list[str]:
    grant = request.grant and f"“Allow for this session” covers {request.grant}."
    return list(filter(None, (request.reason, grant)))


def kind(request: ApprovalRequest) -> acp.ToolKind:
    return "switch_mode" if isinstance(request.access, PlanAccess) else request.card.kind


async def failed(what: str, error: RpcError) -> None:
    """Log a failed request. If the client has gone, wait until its detach cancels the question,
    since returning would count as declining it."""
    if isinstance(error, ConnectionClosed):
        _log.info("%s failed: %s", what, error)
        await anyio.sleep_forever()
    _log.warning("%s failed: %s", what, error)
