"""deepagents as an ACP agent, on the real file system and with sessions that outlast it."""

import asyncio
import sys
from pathlib import Path

from acp import run_agent
from deepagents import create_deep_agent
from deepagents.backends import FilesystemBackend
from deepagents_acp.server import AgentServerACP
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver


async def serve(url: str, window: str) -> None:
    model = ChatOpenAI(
        model="mock", base_url=url, api_key="none", profile={"max_input_tokens": int(window)}
    )
    async with AsyncSqliteSaver.from_conn_string(str(Path.home() / "sessions.sqlite")) as saver:
        backend = FilesystemBackend(virtual_mode=False)
        agent = create_deep_agent(model, backend=backend, checkpointer=saver)
        await run_agent(AgentServerACP(agent, load_sessions=True))


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
