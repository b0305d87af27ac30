"""nod on a real small model, with nothing set but where the model is."""

import acp
from acp.schema import TextContentBlock

from tests.interop.ollama_server import WINDOW
from tests.interop.test_main_job import Editor
from tests.support.client import NOD

# A small model's answer moves with every token of its request, and the request has today's date.
WORDINGS = [
    "Do three things: read greet.py, edit it to say goodbye instead of hello, and run it.",
    "Look at greet.py, fix it so that it prints goodbye and not hello, then run it.",
    "Read greet.py, edit it to print goodbye instead of hello, and run it.",
    "Read greet.py and edit it so that it says goodbye, not hello. Then run it.",
    "In three steps: read greet.py, edit its text from hello to goodbye, and run it.",
    "Read greet.py, change the word hello to goodbye, and run the file to show its output.",
    "Read greet.py. Then change hello to goodbye in it. Then run it with python.",
]


async def test_the_official_sdk_drives_a_turn_that_reads_edits_and_runs(world, ollama, tap, wire):
    world.env |= {"NOD_BASE_URL": ollama.base_url, "NOD_MODEL": ollama.model}
    editor, turns = Editor(), []
    command, folder = tap.around(*NOD, "acp"), world.workspace
    async with acp.spawn_agent_process(editor, *command, cwd=folder, env=world.env) as (agent, _):
        await agent.initialize(protocol_version=1)
        for words in WORDINGS:
            script = world.write("greet.py", 'print("hello")\n')
            editor.updates.clear()
            session = (await agent.new_session(cwd=str(folder), mcp_servers=[])).session_id
            prompt = [TextContentBlock(type="text", text=words)]
            await agent.prompt(session_id=session, prompt=prompt)
            turns.append(done := completed(editor.updates))
            if {"read", "edit"} <= done.keys() and "goodbye" in done.get("execute", ""):
                break
        else:
            raise AssertionError(f"No turn did all three: {turns}")

    assert script.read_text() == 'print("goodbye")\n'
    assert {"edit", "execute"} <= set(editor.asked)
    wire.check(tap.lines(), sender="agent")


def completed(updates):
    """By kind, what the last call of that kind to complete showed."""
    kinds = {each["toolCallId"]: each["kind"] for each in updates if "kind" in each}
    ends = (each for each in updates if each.get("status") == "completed")
    return {kinds[each["toolCallId"]]: str(each["content"]) for each in ends}


async def test_the_first_request_is_at_most_1500_tokens_by_the_server_s_count(world, ollama):
    for is_small in (None, False):
        row = {"max_output_tokens": 1} | ({} if is_small is None else {"small": is_small})
        providers = {"ollama": {"base_url": ollama.base_url, "models": {ollama.model: row}}}
        options = {"settings": {"providers": providers}, "personal": True}
        async with world.agent(model=f"ollama/{ollama.model}", **options) as agent:
            await (session := await agent.new_session()).prompt("Fix the bug in parser.py.")
        reply = world.record(session.id, "assistant/message")[0]
        assert reply["context_window"] == WINDOW
        assert 500 < reply["usage"]["input_tokens"] + reply["usage"]["cache_read_tokens"] <= 1500
        [opening] = world.record(session.id, "request/opening")
        assert ("examples" in opening) == (is_small is None)
        print(is_small, reply["usage"])
