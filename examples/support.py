"""A shop's support service on FastAPI: `python examples/support.py [PORT]`, then open its page.

Each user's chats and orders are their own. A refund waits for the user's approval, through
restarts too, and is paid once. The orders are in shop.db, and the chats in support-home/.
"""

import sqlite3
import sys
from collections.abc import AsyncGenerator, AsyncIterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import Body, Depends, FastAPI, HTTPException, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

import nod

TOKENS = {"alice-token": "alice", "bob-token": "bob"}  # In place of your own sign-in.

db = sqlite3.connect("shop.db", isolation_level=None)
db.executescript("""
    CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, user, item, refunds);
    INSERT OR IGNORE INTO orders VALUES (1, 'alice', 'kettle', 0), (2, 'bob', 'lamp', 0);
""")


@dataclass
class Customer:
    name: str
    db: sqlite3.Connection


@nod.tool
async def orders(call: nod.Call[Customer]) -> list[tuple[int, str, int]]:
    """The customer's orders: the id, the item, and how often it was refunded."""
    query = "SELECT id, item, refunds FROM orders WHERE user = ?"
    return call.deps.db.execute(query, [call.deps.name]).fetchall()


@nod.tool(sensitive=True)
async def refund(call: nod.Call[Customer], order: int) -> str:
    """Pay an order back."""
    query = "UPDATE orders SET refunds = refunds + 1 WHERE id = ? AND user = ?"
    is_theirs = call.deps.db.execute(query, [order, call.deps.name]).rowcount
    return "Refunded." if is_theirs else "The customer has no such order."


agent = nod.Agent(
    system_prompt="You help the customers of a shop.",
    tools=[orders, refund],
    preset=nod.Preset(only=[]),
    mode="ask",
    on_permission=lambda request: nod.Approval(decision="defer"),
    home="support-home",
)


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncGenerator[None]:
    async with agent:
        yield


app = FastAPI(lifespan=lifespan)


@app.exception_handler(nod.NodError)
async def refuse(request: Request, error: nod.NodError) -> JSONResponse:
    status: dict[type, int] = {nod.SessionNotFound: 404, nod.SessionBusy: 409, nod.NotPending: 409}
    return JSONResponse({"detail": str(error)}, status.get(type(error), 500))


async def sign_in(token: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> str:
    if token.credentials not in TOKENS:
        raise HTTPException(401)
    return TOKENS[token.credentials]


User = Annotated[str, Depends(sign_in)]


async def open_chat(chat_id: str, user: User) -> AsyncGenerator[nod.Session]:
    async with await agent.for_user(user).open_session(chat_id, deps=Customer(user, db)) as chat:
        yield chat


Chat = Annotated[nod.Session, Depends(open_chat)]


@app.get("/")
async def page() -> FileResponse:
    return FileResponse(Path(__file__).with_name("support.html"))


@app.post("/chats")
async def new_chat(user: User) -> str:
    async with await agent.for_user(user).new_session() as chat:
        return chat.id


async def start(chat: Chat, text: Annotated[str, Body(embed=True)]) -> AsyncGenerator[nod.Turn]:
    async with chat.stream(text) as turn:  # Before the response begins, so a busy chat gets 409.
        yield turn


@app.post("/chats/{chat_id}/messages")
async def send(turn: Annotated[nod.Turn, Depends(start)]) -> AsyncIterable[str]:
    try:
        async for event in turn:
            if isinstance(event, nod.TextDelta):
                yield event.text
    except nod.TurnError as error:
        yield f"Sorry, that failed ({error.code})."


@app.get("/chats/{chat_id}/approvals")
async def approvals(chat: Chat) -> dict[str, object]:
    return {each.call_id: each.arguments for each in chat.pending}


@app.post("/chats/{chat_id}/approvals/{call_id}")
async def answer(chat: Chat, call_id: str, allow: Annotated[bool, Body(embed=True)]) -> str:
    return (await chat.answer(call_id, nod.Approval(decision="allow" if allow else "reject"))).text


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]) if sys.argv[1:] else 8000)
