"""The channel to an agent, and what is known of that agent in either version."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_jsonable_python

from nod.acp.client.errors import AgentGone, NotAdvertised, UnsupportedVersion
from nod.acp.client.process import AgentProcess
from nod.acp.extension_capabilities import capabilities_key, has_capability, is_advertised
from nod.rpc import ConnectionClosed, Peer
from nod.rpc.limited_channel import LimitedChannel
from nod_protocol import ErrorCode, RpcError
from nod_protocol.acp.extensions import ExtensionMethod
from nod_protocol.calling import Method, P, R, checked_result

PROMPT_CAPABILITIES = {"image": "image", "audio": "audio", "resource": "embeddedContext"}
"""By type of content block, the name of the capability that it needs."""


@dataclass
class CheckedChannel:
    """Sends only what the agent advertised, and raises `AgentGone` when it disconnects."""

    peer: Peer
    process: AgentProcess | None
    needs: Callable[[str, Any], Iterable[str]]
    """Gives the capabilities that a method needs for these params."""
    initialized: dict[str, Any] = field(default_factory=dict)
    """The agent's response to `initialize`, as JSON."""

    def supports(self, wanted: str | ExtensionMethod[Any, Any]) -> bool:
        """Takes a dotted path in the agent's capabilities, or an extension method or its name."""
        top = capabilities_key(self.initialized, "agent")
        if isinstance(wanted, str) and has_capability(self.initialized, (top, *wanted.split("."))):
            return True
        is_method = not isinstance(wanted, str) or wanted.startswith("_")
        return is_method and is_advertised(self.initialized, "agent", wanted)

    def check(self, method: str, params: Any) -> None:
        """Raise `NotAdvertised` if the agent did not advertise all that this call needs."""
        for path in self.needs(method, params):
            if not self.supports(path):
                raise NotAdvertised(method, path)

    async def initialize(self, method: Method[P, R], params: P, version: int) -> R:
        """The version is checked first, since the rest of the answer has that version's shape."""
        answer = await self.request(method.name, params)
        match answer:
            case {"protocolVersion": int(theirs)} if theirs != version:
                raise UnsupportedVersion(theirs, version)
        response = checked_result(method, answer)
        self.initialized = to_jsonable_python(response)
        return response

    async def request(self, method: str, params: Any) -> Any:
        self.check(method, params)
        try:
            return await self.peer.request(method, params)
        except ConnectionClosed:
            raise await self.gone(method) from None

    async def notify(self, method: str, params: Any) -> None:
        """Refuses one that is too long, since the agent would drop it with no error."""
        await LimitedChannel(self.peer).notify(method, params)

    async def gone(self, during: str) -> AgentGone:
        return AgentGone(during, await self.process.exit_details() if self.process else "")


def require_absolute(path: str) -> str:
    if not os.path.isabs(path) or "\0" in path:
        raise RpcError(ErrorCode.INVALID_PARAMS, f"{path!r} is not an absolute path.")
    return path
