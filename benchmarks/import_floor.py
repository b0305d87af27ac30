"""The least that nod's start could cost: it imports nod's libraries, and uses none of them."""

import asyncio
import json
import sys
from importlib import import_module


def send(**fields: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **fields}), flush=True)


async def main() -> None:
    for request in map(json.loads, sys.stdin):
        if request["method"] == "initialize":
            for name in ("anyio", "jsonrpcserver", "pydantic.main"):
                import_module(name)
            await sys.modules["anyio"].sleep(0)  # Its backend is imported at the first use.
        elif request["method"] == "session/prompt":
            import_module("httpx")
            import_module("httpcore")  # As httpx does when a client is made.
            content = {"type": "text", "text": "Hello"}
            update = {"sessionUpdate": "agent_message_chunk", "content": content}
            send(method="session/update", params={"sessionId": "floor", "update": update})
        send(id=request["id"], result={"sessionId": "floor", "stopReason": "end_turn"})


asyncio.run(main())
