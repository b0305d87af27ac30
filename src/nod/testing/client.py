"""An ACP client in the same process as the agent."""

import socket
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Unpack, overload

import anyio
from anyio.abc import SocketStream

from nod import acp
from nod.acp.client.options import Options, OptionsV2
from nod.api.agent import Agent
from nod.base.errors import ungrouped
from nod_protocol.acp import v1, v2
from nod_protocol.acp.extensions import Extension


@dataclass
class RecordingClient(v1.BaseClient):
    """Keeps what an editor would show, and gives one answer to every permission request."""

    answer: v1.PermissionOptionKind = "reject_once"
    updates: list[v1.SessionUpdate] = field(default_factory=list)
    permission_requests: list[v1.RequestPermissionRequest] = field(default_factory=list)

    @property
    def text(self) -> str:
        """All that the agent has said."""
        said = (each.content for each in self.updates if isinstance(each, v1.AgentMessageChunk))
        return "".join(block.text for block in said if isinstance(block, v1.TextContent))

    async def session_update(self, params: v1.SessionNotification) -> None:
        self.updates.append(params.update)

    async def request_permission(
        self, params: v1.RequestPermissionRequest
    ) -> v1.RequestPermissionResponse:
        self.permission_requests.append(params)
        for option in params.options:
            if option.kind == self.answer:
                outcome = v1.SelectedOutcome(option_id=option.option_id)
                return v1.RequestPermissionResponse(outcome=outcome)
        return v1.RequestPermissionResponse(outcome=v1.CancelledOutcome())


@overload
def connect(
    agent: Agent, client: v1.Client, **options: Unpack[Options]
) -> AbstractAsyncContextManager[acp.AgentConnection]: ...


@overload
def connect(
    agent: Agent, client: v2.Client, **options: Unpack[OptionsV2]
) -> AbstractAsyncContextManager["acp.AgentConnectionV2"]: ...


@asynccontextmanager
async def connect(
    agent: Agent, client: v1.Client | v2.Client, **options: Any
) -> AsyncIterator[Any]:
    """Serve `agent` over the real protocol with no second process, and give the client's end.

    The client's class decides the version. Each of the `extensions` goes to its own side.
    """
    given = list(options.get("extensions", ()))
    served = [it for it in given if isinstance(it, Extension) and it.__side__ == "agent"]
    options["extensions"] = [it for it in given if not any(it is each for each in served)]
    # Not `UNIXSocketStream`, which can fail in the event loop if it is cancelled as data arrives.
    near, far = [await SocketStream.from_socket(end) for end in socket.socketpair()]
    with ungrouped():
        async with far, anyio.create_task_group() as tasks:
            tasks.start_soon(partial(acp.serve, agent, far, extensions=served, v2=True))
            async with near, acp.connect(client, near, near, **options) as connection:
                yield connection
