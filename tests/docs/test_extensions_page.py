"""docs/extensions.md, followed step by step in an empty folder."""

import json
import subprocess
import sys

from tests.docs.walkthrough import follow, steps
from tests.support.world import call


def test_the_page_leads_to_an_editor_that_calls_a_method(world):
    world.script(call("add_note", text="Buy milk"), "Done.")
    printed = follow(world, run=lambda command: True)
    [shown] = [step.text for step in steps() if step.language == "text"]
    assert printed["python editor.py"] == shown
    assert "3 passed" in printed["pytest"]
    assert "2 passed" in printed["pytest test_search.py"]

    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}
    answer = subprocess.check_output(
        [sys.executable, "agent.py"],
        input=json.dumps(hello),
        text=True,
        cwd=world.workspace,
        env=world.env,
    )
    [advertised] = [json.loads(it.text) for it in steps() if it.language == "json" and not it.file]
    capabilities = json.loads(answer)["result"]["agentCapabilities"]
    assert capabilities["_meta"] == advertised["agentCapabilities"]["_meta"]
