"""benchmarks/nod_notes.py on pydantic-ai."""

import asyncio
import json
import os
import sys
from pathlib import Path

from pydantic_ai import Agent, UsageLimits


async def read(file_path: str) -> str:
    """Give the text of a note."""
    return Path(file_path).read_text()


async def main() -> None:
    agent = Agent(f"openai-chat:{os.environ['MODEL']}", tools=[read], instructions="Be brief.")
    for prompt in sys.stdin:
        result = await agent.run(prompt, usage_limits=UsageLimits(request_limit=None))
        print(json.dumps({"result": result.output}), flush=True)


asyncio.run(main())
