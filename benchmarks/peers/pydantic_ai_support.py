"""examples/support.py on pydantic-ai, with the same routes and page. It passes the same tests.

pydantic-ai ships no store that outlasts a restart, so each conversation is one row of shop.db.
`$MODEL` names the model, and pydantic_ai.txt the versions.
"""

import os
import sqlite3
import sys
from collections.abc import AsyncIterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import Body, Depends, FastAPI, HTTPException
from fastapi.responses import FileResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic_ai import Agent, DeferredToolRequests, RunContext
from pydantic_ai.conversation import Conversation, ConversationTypeAdapter
from pydantic_ai.messages import (
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    repair_messages,
)

TOKENS = {"alice-token": "alice", "bob-token": "bob"}  # In place of your own sign-in.

db = sqlite3.connect("shop.db", isolation_level=None)
db.executescript("""
    CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, user, item, refunds);
    CREATE TABLE IF NOT EXISTS chats (id PRIMARY KEY, user, conversation);
    INSERT OR IGNORE INTO orders VALUES (1, 'alice', 'kettle', 0), (2, 'bob', 'lamp', 0);
""")


@dataclass
class Customer:
    name: str
    db: sqlite3.Connection


agent = Agent(
    os.environ["MODEL"],
    instructions="You help the customers of a shop.",
    deps_type=Customer,
    output_type=[str, DeferredToolRequests],
)


@agent.tool
async def orders(ctx: RunContext[Customer]) -> list[tuple[int, str, int]]:
    """The customer's orders: the id, the item, and how often it was refunded."""
    query = "SELECT id, item, refunds FROM orders WHERE user = ?"
    return ctx.deps.db.execute(query, [ctx.deps.name]).fetchall()


@agent.tool(requires_approval=True)
async def refund(ctx: RunContext[Customer], order: int) -> str:
    """Pay an order back."""
    query = "UPDATE orders SET refunds = refunds + 1 WHERE id = ? AND user = ?"
    is_theirs = ctx.deps.db.execute(query, [order, ctx.deps.name]).rowcount
    return "Refunded." if is_theirs else "The customer has no such order."


app = FastAPI()


async def sign_in(token: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> str:
    if token.credentials not in TOKENS:
        raise HTTPException(401)
    return TOKENS[token.credentials]


User = Annotated[str, Depends(sign_in)]


async def open_chat(chat_id: str, user: User) -> Conversation:
    query = "SELECT conversation FROM chats WHERE id = ? AND user = ?"
    if (row := db.execute(query, [chat_id, user]).fetchone()) is None:
        raise HTTPException(404)
    return ConversationTypeAdapter.validate_json(row[0])


def save(user: str, chat: Conversation) -> None:
    row = chat.conversation_id, user, ConversationTypeAdapter.dump_json(chat)
    db.execute("REPLACE INTO chats VALUES (?, ?, ?)", row)


Chat = Annotated[Conversation, Depends(open_chat)]


@app.get("/")
async def page() -> FileResponse:
    return FileResponse(Path(__file__).parents[2] / "examples" / "support.html")


@app.post("/chats")
async def new_chat(user: User) -> str:
    save(user, chat := Conversation())
    return chat.conversation_id


@app.post("/chats/{chat_id}/messages")
async def send(
    user: User, chat: Chat, text: Annotated[str, Body(embed=True)]
) -> AsyncIterable[str]:
    # A new message ends what waits.
    chat.messages, chat.deferred_tool_requests = repair_messages(chat.messages), None
    async with agent.run_stream_events(text, conversation=chat, deps=Customer(user, db)) as events:
        async for event in events:
            match event:
                case PartStartEvent(part=TextPart(content=piece)):
                    yield piece
                case PartDeltaEvent(delta=TextPartDelta(content_delta=piece)):
                    yield piece
    save(user, events.result.conversation)


@app.get("/chats/{chat_id}/approvals")
async def approvals(chat: Chat) -> dict[str, object]:
    waiting = chat.deferred_tool_requests or DeferredToolRequests()
    return {each.tool_call_id: each.args_as_dict() for each in waiting.approvals}


@app.post("/chats/{chat_id}/approvals/{call_id}")
async def answer(
    user: User, chat: Chat, call_id: str, allow: Annotated[bool, Body(embed=True)]
) -> str:
    if not (waiting := chat.deferred_tool_requests) or call_id not in await approvals(chat):
        raise HTTPException(409)
    results = waiting.build_results(approvals={call_id: allow})
    save(user, replace(chat, deferred_tool_requests=None))  # So a second answer finds nothing.
    run = await agent.run(conversation=chat, deferred_tool_results=results, deps=Customer(user, db))
    save(user, run.conversation)
    return run.output if isinstance(run.output, str) else ""


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]) if sys.argv[1:] else 8000)
