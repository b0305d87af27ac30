"""A chat-completions server on loopback. It runs in this process, so no agent pays for it."""

import asyncio
import json
import re
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

Reply = Callable[[bytes], Awaitable[list[dict]]]
"""From a request's body, unparsed, to the deltas of its reply."""

STALL: dict = {}
"""As the last delta: the stream never ends, and has a word only every `STALL_SECONDS`."""

STALL_SECONDS = 1
"""An agent that notices a cancel only between chunks is thereby slow to answer, but does answer."""

HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
STREAMED = re.compile(rb'"stream": ?true')
NOT_FOUND = b"HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\n\r\n"
CHUNK = {
    "object": "chat.completion.chunk",
    "created": 1_800_000_000,
    "model": "mock",
    "service_tier": "default",
    "system_fingerprint": "fp_0123456789",
    "usage": None,
}


def tool_call(name: str, id_: str, **arguments: object) -> dict:
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": 0, "id": id_, "type": "function", "function": function}]}


@contextmanager
def serving(reply: Reply) -> Iterator[str]:
    """Run the server in a thread, and give its base URL."""
    loop, replies = asyncio.new_event_loop(), count()

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                size = re.search(rb"(?i)content-length: *(\d+)", head)
                body = await reader.readexactly(int(size[1]) if size else 0)
                if head.startswith(b"GET "):
                    writer.write(NOT_FOUND)
                    continue
                deltas = await reply(body)
                if not STREAMED.search(body):
                    writer.write(_whole(next(replies), deltas[0], len(body) // 4))
                    continue
                # Encoded beforehand, and then written one by one with no pause.
                pieces = [HEAD, *_stream(next(replies), deltas, len(body) // 4)]
                for piece in pieces:
                    writer.write(piece)
                while deltas[-1] is STALL and not reader.at_eof():
                    await asyncio.sleep(STALL_SECONDS)
                    writer.write(pieces[-1])
                    await writer.drain()
        writer.close()

    server = loop.run_until_complete(asyncio.start_server(converse, "127.0.0.1", backlog=256))
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    finally:
        loop.call_soon_threadsafe(server.close)


def _stream(number: int, deltas: list[dict], tokens: int) -> Iterator[bytes]:
    """Each delta is an event in an HTTP chunk of its own, in the shape that OpenAI sends."""

    def event(**fields: object) -> bytes:
        chunk = {"id": f"chatcmpl-{number:029}", **CHUNK, **fields}
        return _frame(json.dumps(chunk, separators=(",", ":")))

    def choice(delta: dict, finish: str | None = None) -> bytes:
        only = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish}
        return event(choices=[only])

    for delta in [{"role": "assistant", **deltas[0]}, *deltas[1:]]:
        if delta is STALL:
            return
        yield choice(delta)
    yield choice({}, "tool_calls" if "tool_calls" in deltas[-1] else "stop")
    usage = {"prompt_tokens": tokens, "completion_tokens": len(deltas)}
    yield event(choices=[], usage={**usage, "total_tokens": sum(usage.values())})
    yield _frame("[DONE]") + b"0\r\n\r\n"


def _whole(number: int, message: dict, tokens: int) -> bytes:
    """The response to a request for no stream, as the embedded libraries make by default."""
    finish = "tool_calls" if "tool_calls" in message else "stop"
    only = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    fields = {"object": "chat.completion", "choices": [only], "usage": usage}
    body = json.dumps({"id": f"chatcmpl-{number:029}", **CHUNK, **fields}).encode()
    head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
    return head % len(body) + body


def _frame(data: str) -> bytes:
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)
