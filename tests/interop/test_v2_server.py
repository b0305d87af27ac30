"""The official TypeScript SDK's v2 client drives `nod acp --v2`."""

import json
import subprocess
from pathlib import Path

from tests.interop.wire import WireChecker, closed
from tests.support.client import NOD, PATIENCE
from tests.support.world import call

USER = Path(__file__).with_name("clients") / "typescript_v2_user.mjs"


def prompts(updates):
    own = (each for each in updates if each["sessionUpdate"] == "user_message")
    return {each["messageId"]: each["content"][0]["text"] for each in own}


def test_an_approval_a_second_prompt_a_cancel_and_a_resume(
    world, node, node_modules, tap, official_v2
):
    world.script(
        [
            call("todo_write", todos=[{"content": "Wait", "status": "pending"}]),
            call("write", file_path="a.txt", content="a\n"),
            call("subagent", prompt="Greet", description="greeter"),
        ],
        {"reasoning": "Hm.", "calls": [call("bash", command="echo waiting; sleep 600")]},
        "Stopped.",
        call("bash", command="touch x"),
        children={"Greet": ["Hello."]},
    )
    command = [node, USER, node_modules, *tap.around(*NOD, "acp", "--v2")]
    done = subprocess.run(
        command, cwd=world.workspace, env=world.env, capture_output=True, timeout=PATIENCE
    )

    assert (done.returncode, done.stderr) == (0, b"")
    report = json.loads(done.stdout)
    assert (report["stops"], report["withdrawn"]) == (["end_turn", "cancelled"], 1)
    assert not (world.workspace / "x").exists()
    said = prompts(report["live"])
    assert list(said.values()) == ["Wait", "Stop waiting", "Touch"]
    assert list(said)[:2] == [report["first"]["messageId"], report["second"]["messageId"]]
    assert (prompts(report["replayed"]), report["retry"]) == (said, report["first"])
    kinds = [each["sessionUpdate"] for each in report["replayed"]]
    assert kinds[-2:] == ["replay_complete", "state_update"]
    WireChecker(official_v2).check(tap.lines())
    WireChecker(closed(official_v2)).check(tap.lines(), sender="agent")
