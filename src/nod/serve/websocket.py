"""ACP over a WebSocket: one message in each text frame."""

from contextlib import suppress

import anyio
from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from nod.serve.channel import TOO_SLOW, Channel


async def relay(socket: WebSocket, channel: Channel, connection_id: str) -> None:
    """Carry messages both ways until either side ends."""
    try:
        with suppress(WebSocketDisconnect):
            await socket.accept(headers=[(b"acp-connection-id", connection_id.encode())])
            async with anyio.create_task_group() as tasks:
                channel.main.reader = tasks.cancel_scope
                tasks.start_soon(_write, socket, channel, tasks.cancel_scope)
                while (frame := await socket.receive())["type"] == "websocket.receive":
                    if text := frame.get("text"):
                        await channel.put(text.encode())
                tasks.cancel_scope.cancel()
    finally:
        channel.hang_up()


async def _write(socket: WebSocket, channel: Channel, both_ways: anyio.CancelScope) -> None:
    with suppress(WebSocketDisconnect, RuntimeError):  # uvicorn's, once it has closed the socket.
        while messages := await channel.take(channel.main):
            for message in messages:
                await socket.send_text(message.decode())
        is_slow = channel.end_reason == TOO_SLOW
        code = status.WS_1008_POLICY_VIOLATION if is_slow else status.WS_1001_GOING_AWAY
        await socket.close(code, channel.end_reason)
    both_ways.cancel()
