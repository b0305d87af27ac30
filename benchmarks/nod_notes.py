"""A program that embeds nod with one tool. Each line of its input starts a conversation."""

import asyncio
import json
import sys
from pathlib import Path

import nod


@nod.tool(kind="read")
async def read(file_path: str) -> str:
    """Give the text of a note."""
    return Path(file_path).read_text()


async def main() -> None:
    preset = nod.Preset(only=[])
    async with nod.Agent(tools=[read], preset=preset, system_prompt="Be brief.") as agent:
        for prompt in sys.stdin:
            result = await (await agent.new_session()).prompt(prompt)
            print(json.dumps({"result": result.text}), flush=True)


asyncio.run(main())
