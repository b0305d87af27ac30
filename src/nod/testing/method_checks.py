"""Drives extension methods over the real protocol with input that is drawn from their schemas."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any, Literal, Unpack

from nod.acp.extensions import ExtensionSet, Served
from nod.api.options import AgentOptions
from nod.base.errors import NodError
from nod.testing.checked_agent import checked_agent
from nod.testing.client import RecordingClient, connect
from nod.testing.client_v2 import RecordingClientV2
from nod.testing.inputs import Attempt, Checked, check_inputs, draw, require_known, with_values
from nod_protocol import RpcError
from nod_protocol.acp import v1, v2
from nod_protocol.acp.extensions import Connection, Extension
from nod_protocol.calling import Channel

_UNKNOWN_METHOD = "_nod/no_such_method"


class _AgentEnd(Extension[Connection]):
    """It has no method, and gives the channel on which the agent calls the client."""

    __side__ = "agent"


async def check_methods(
    *extensions: Extension[Any],
    examples: int = 30,
    seed: int = 0,
    values: Mapping[str, Any] = {},
    timeout: float = 10,
    protocol: Literal[1, 2] = 1,
    **options: Unpack[AgentOptions],
) -> dict[str, Checked]:
    """Call each method with valid and invalid params, and raise `AssertionError` if one goes wrong.

    The extensions may be of both sides. The handlers really run, and a `sessionId` names a session
    that is open. `values` replace the drawn ones, by property. `protocol` is ACP's version.
    """
    of_client = [it for it in extensions if isinstance(it, Extension) and it.__side__ == "client"]
    of_agent = [it for it in extensions if not any(it is each for each in of_client)]
    sets = ExtensionSet("agent", of_agent), ExtensionSet("client", of_client)
    methods = [served for each in sets for served in each.served.values()]
    if not methods:
        raise ValueError("There is no method to check. Give an extension that handles one.")
    drawn = await draw([each.method.params.schema for each in methods], examples, seed)
    require_known(values, [value for each in drawn for value in each])
    agent_end, checked = _AgentEnd(), {}
    client: Any = {1: RecordingClient, 2: RecordingClientV2}[protocol]()
    async with (
        checked_agent(options) as agent,
        connect(agent, client, extensions=[*extensions, agent_end]) as client_end,
    ):
        request = {1: v1, 2: v2}[protocol].NewSessionRequest(
            cwd=str(agent.workspace), mcp_servers=[]
        )
        session_id = (await client_end.new_session(request)).session_id
        channels = {"agent": client_end.channel, "client": agent_end.connection.channel}
        for served, candidates in zip(methods, drawn, strict=True):
            method, side = served.method, served.extension.__side__
            # Params of null are `{}` to a handler, so they would not be the input that was judged.
            usable = (each for each in candidates if each is not None)
            inputs = [with_values(_in_session(each, session_id), values) for each in usable]
            send = partial(_send, channels[side], served)
            name = f"{method.name} ({side})" if method.name in checked else method.name
            checked[name] = await check_inputs(
                name, method.params.schema, inputs, send, seed=seed, timeout=timeout
            )
    return checked


def _in_session(params: Any, session_id: str) -> Any:
    has_id = isinstance(params, dict) and isinstance(params.get("sessionId"), str)
    return params | {"sessionId": session_id} if has_id else params


async def _send(channel: Channel, served: Served, params: Any, attempt: Attempt) -> None:
    """For this one message, an attribute of the extension hides its handler and observes it."""
    method, handler, attributes = served.method, served.handler, vars(served.extension)

    async def observed(params: Any) -> Any:
        with attempt.running((RpcError, NodError)):
            return await handler(params)

    hidden = {key: value for key, value in attributes.items() if key == method.handler}
    attributes[method.handler] = observed
    try:
        if method.result is not None:
            await channel.request(method.name, params)
        else:
            await channel.notify(method.name, params)
            with suppress(RpcError):  # It is answered only after the notification is handled.
                await channel.request(_UNKNOWN_METHOD, {})
    except RpcError as error:
        attempt.error = error.message
    finally:
        del attributes[method.handler]
        attributes |= hidden
