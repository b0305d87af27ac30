"""Calls that wait for a later answer, which covers only the call as it was shown."""

from collections.abc import Collection
from typing import Any, NamedTuple, TypeVar

from nod.base import json_text
from nod.base.errors import ToolError
from nod.base.redaction import PLACEHOLDER, redact_json
from nod.engine.session import EngineSession
from nod.record import TurnProgress
from nod.record.redaction import redact_entry
from nod_protocol import Model
from nod_protocol.record import Approval, ApprovalRequest, Code, FileChange

M = TypeVar("M", bound=Model)


class Deferred(Exception):
    """The call waits, and stays without a result."""


class Answer(NamedTuple):
    """The user's answer to a call that waits."""

    call_id: str
    approval: Approval

    def request(self, session: EngineSession) -> ApprovalRequest:
        """As it was recorded and shown."""
        return session.fold(TurnProgress).deferred[self.call_id].model_copy(deep=True)

    def arguments(self, session: EngineSession, fresh: dict[str, Any]) -> dict[str, Any]:
        """Those that were shown. If the record lacks a secret, those that the watchers give now."""
        shown = self.request(session).arguments
        return fresh if PLACEHOLDER.encode() in json_text.dumps(shown) else shown

    def require_covers(self, session: EngineSession, request: ApprovalRequest) -> None:
        """Refuse a call that would now touch something else, or in another way."""
        both = (
            without_secrets(it, session.tree.secrets) for it in (self.request(session), request)
        )
        then, now = (json_text.dumps([each.arguments, each.access]) for each in both)
        if then != now:
            raise ToolError(
                "What this call would do has changed since the user was asked, so their approval "
                "does not cover it. Nothing ran. Check, and make it again if it is still wanted.",
                code=Code.PERMISSION_DENIED,
            )


def without_secrets(data: M, secrets: Collection[str]) -> M:
    """A request, for the record and the events.

    URLs stay whole, since a model could hide a command in what only looks like a key.
    """
    if isinstance(data, FileChange):
        return redact_entry(data, secrets)
    fields = {
        name: without_secrets(value, secrets)
        if isinstance(value, Model)
        else redact_json(value, secrets, urls=False)
        for name, value in data
    }
    return data.model_copy(update=fields)
