import json
import os
import signal
from pathlib import Path

import pytest

import nod
from nod_protocol.record import Report
from tests.support.client import choose
from tests.support.models import in_order
from tests.support.tool_runs import eventually, is_alive, needs_proc
from tests.support.world import call

GATHER = """
import asyncio
files = await asyncio.gather(*[read(file_path=name) for name in ("a", "b")])
print("read", len(files))
[file["next_offset"] for file in files]
"""


def run(world, code, *args, answer="allow", **arguments):
    world.script(call("run_code", code=code, **arguments), "after")
    client = world.session(*args)
    client.handlers["session/request_permission"] = choose(answer)
    assert (client.prompt(), client.text()) == ("end_turn", "after")
    return client, world.results(client.session)[0]


def inner_codes(world, client):
    return [each["result"].get("code") for each in world.record(client.session, "inner/result")]


async def test_inner_calls_are_recorded_and_stay_out_of_the_conversation(world):
    world.write("a", "private a")
    world.write("b", "private b")
    async with world.agent(model=(model := in_order(call("run_code", code=GATHER), "ok"))) as agent:
        await (session := await agent.new_session()).prompt("go")
    assert model.requests[-1].messages[-1].text == "read 2\n[null,null]"
    assert "private" not in repr(model.requests[-1].messages)
    assert "private b" in json.dumps(world.record(session.id, "inner/result"))


def test_inner_calls_pass_validation_and_permission_and_have_cards(world):
    code = """
change = lambda: write(file_path="x", content="y")
for attempt in (lambda: read(path=1), change, lambda: todo_write(todos=[])):
    try:
        await attempt()
    except RuntimeError as error:
        print(str(error).split(":")[0])
await made_up()
"""
    world.settings(capabilities={"planning": False})
    client, result = run(world, code, answer="reject")
    codes = ["INVALID_ARGS", "USER_REJECTED", "UNKNOWN_TOOL", "UNKNOWN_TOOL"]
    assert inner_codes(world, client) == codes
    assert result["details"]["code_run"]["output"].split() == codes[:3]
    assert [each["status"] for each in client.calls()] == ["failed"] * 5
    assert not (world.workspace / "x").exists()


@pytest.mark.parametrize(
    ("code", "kind", "words"),
    [
        ("1 / 0", "exception", "ZeroDivisionError"),
        ("raise TimeoutError('mine')", "exception", "mine"),
        ("open('/etc/hostname').read()", "exception", "PermissionError"),
        ("import os\nos.environ", "exception", "not supported"),
        ("await read('a')", "exception", "keyword arguments only"),
        ("await run_code(code='1')", "exception", "cannot start another"),
        ("while True: pass", "timeout", "time limit"),
        ("import time\ntime.sleep(60)", "timeout", "limit"),
        ("'a' * 10**11", "memory", "memory limit"),
        ("while True: print('x' * 9999)", "output-limit", "printed over"),
        ("'x' * 2_000_000", "output-limit", "value is over"),
    ],
)
async def test_a_failure_has_its_kind_and_output_and_nod_goes_on(world, code, kind, words):
    timeout = {"timeout_ms": 300} if kind == "timeout" else {}
    async with world.agent(
        call("run_code", code=f"print('before')\n{code}", **timeout), "on"
    ) as agent:
        assert (await (session := await agent.new_session()).prompt("go")).text == "on"
    [result] = world.results(session.id)
    assert (result["code"], result["details"]["code_run"]["kind"]) == ("CODE_RUN_FAILED", kind)
    assert words in result["text"]
    assert "so far:\nbefore" in result["text"]


def test_inner_calls_still_running_at_the_end_are_cancelled(world):
    code = "import asyncio\nlate = bash(command='sleep 60')\nawait asyncio.sleep(0.2)\n'early'"
    client, result = run(world, code)
    assert result["text"].endswith("without awaiting them: calls of bash]\nearly")
    assert inner_codes(world, client) in (["ABORTED"], ["ABORTED_BEFORE_DISPATCH"])


def test_a_call_that_never_even_starts_is_named_in_the_result(world):
    _, result = run(world, "write(file_path='a', content='x')\n'written'")
    assert result["text"].endswith("without awaiting them: calls of write]\nwritten")


def test_a_cancel_stops_a_busy_program_and_keeps_its_output(world):
    world.script(call("run_code", code="print('working')\nawait get_goal()\nwhile True: pass"))
    client = world.session()
    running = client.start_prompt()
    client.until_update(status="completed")
    client.cancel()
    assert client.finish(running)["stopReason"] == "cancelled"
    [result] = world.results(client.session)
    assert result["code"] == "ABORTED"
    assert result["details"]["code_run"] == {"kind": "abort", "output": "working\n"}


@needs_proc
def test_a_busy_program_does_not_outlive_a_nod_that_is_killed(world):
    world.script(call("run_code", code="while True: pass", timeout_ms=600_000))
    client = world.session()
    client.start_prompt()

    def busy():
        """The children that have computed for a fifth of a second, so are past their start."""
        lists = Path(f"/proc/{client.process.pid}/task").glob("*/children")
        pids = [pid for each in lists for pid in each.read_text().split()]
        return [pid for pid in pids if int(Path(f"/proc/{pid}/stat").read_text().split()[13]) > 20]

    eventually(busy)
    [worker] = busy()
    client.process.kill()
    try:
        eventually(lambda: not is_alive(worker))
    finally:
        if is_alive(worker):
            os.kill(int(worker), signal.SIGKILL)


async def test_a_program_gets_past_neither_a_guard_nor_the_blanking_of_keys(world, monkeypatch):
    class Guard(nod.Watcher):
        async def on_tool_after(self, fact, session):
            is_private = fact.arguments.get("file_path") == "private"
            return fact.model_copy(update={"report": Report(text="[no]")}) if is_private else fact

    monkeypatch.setenv("NOD_API_KEY", "sk-very-secret")
    world.write("private", "PRIVATE")
    world.write("conf", "sk-very-secret")
    code = "print(await read(file_path='private'), (await read(file_path='conf'))['lines'])\n1 / 0"
    async with world.agent(call("run_code", code=code), "ok", watchers=[Guard()]) as agent:
        await (session := await agent.new_session()).prompt("go")
    assert world.results(session.id)[0]["details"]["code_run"]["output"] == "[no] ['[secret]']\n"
