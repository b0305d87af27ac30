"""Refuses to send a message that the other side would drop for its length."""

from dataclasses import dataclass
from typing import Any

from nod.base import json_text
from nod.rpc.framing import MAX_LINE_BYTES
from nod.rpc.peer import Peer
from nod_protocol import ErrorCode, RpcError

_ENVELOPE_BYTES = 1024


def fits(params: Any) -> bool:
    return len(json_text.dumps(params)) <= MAX_LINE_BYTES - _ENVELOPE_BYTES


def require_fit(value: Any, what: str, code: ErrorCode = ErrorCode.INVALID_REQUEST) -> None:
    if not fits(value):
        message = f"The {what} would be over {MAX_LINE_BYTES >> 20} MiB, so it was not sent."
        raise RpcError(code, message)


@dataclass(frozen=True, eq=False, repr=False)
class LimitedChannel:
    """A call cannot be cut, so one that is too long fails here."""

    peer: Peer

    async def request(self, method: str, params: Any) -> Any:
        require_fit(params, "request")
        return await self.peer.request(method, params)

    async def notify(self, method: str, params: Any) -> None:
        require_fit(params, "notification")
        await self.peer.notify(method, params)
