"""benchmarks/nod_notes.py on openai-agents."""

import asyncio
import json
import os
import sys
from pathlib import Path

from agents import Agent, Runner, function_tool, set_default_openai_api, set_tracing_disabled


@function_tool
async def read(file_path: str) -> str:
    """Give the text of a note."""
    return Path(file_path).read_text()


async def main() -> None:
    set_tracing_disabled(True)
    set_default_openai_api("chat_completions")
    agent = Agent("notes", model=os.environ["MODEL"], tools=[read], instructions="Be brief.")
    for prompt in sys.stdin:
        result = await Runner.run(agent, prompt, max_turns=sys.maxsize)
        print(json.dumps({"result": result.final_output}), flush=True)


asyncio.run(main())
