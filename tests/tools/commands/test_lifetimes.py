"""When a command's processes end: never too soon, and never after nod."""

import os
import shutil
import signal
import time

import pytest

from nod.system.processes import guarded
from tests.support.tool_runs import eventually, is_alive, needs_proc, play, texts, turn
from tests.support.world import call

# A child, one that ignores SIGTERM, one without an environment, a grandchild, and one in a process
# group of its own. Where there is `setsid`, also one in a session of its own.
FAMILY = f"""
sleep 100 & echo $! >> pids
(trap '' TERM; exec sleep 100) & echo $! >> pids
env -i sleep 100 & echo $! >> pids
(sleep 100 & echo $! >> pids)
(set -m; sleep 100 & echo $! >> pids)
({"setsid" if shutil.which("setsid") else ""} sleep 100 & echo $! >> pids)
"""
WAITING = f"{FAMILY} echo $$ >> pids; echo ready; wait"


def bash(command, **more):
    return call("bash", command=command, **more)


def living(world):
    pids = (world.workspace / "pids").read_text().split()
    assert pids
    return list(filter(is_alive, pids))


def start_waiting(world, *more):
    world.script(bash(WAITING), *more)
    client = world.session()
    prompt = client.start_prompt()
    client.until(lambda message: "```\\nready" in str(message))
    assert len(living(world)) == 7
    return client, prompt


def test_a_cancel_ends_the_command_and_the_next_turn_runs_cleanly(world):
    client, prompt = start_waiting(world, bash("echo again"), "done")
    client.cancel()
    assert client.finish(prompt) == {"stopReason": "cancelled"}
    assert not living(world)
    [card] = client.calls()
    facts = card["rawOutput"]["command_result"]
    assert (card["status"], facts["signal"], facts["timed_out"]) == ("failed", "SIGTERM", False)
    assert "ready" in world.results(client.session)[0]["text"]
    assert texts(turn(world, client)) == ["again\n[exit code 0]"]


@pytest.mark.parametrize("end", ["close", "terminate", "kill"])
def test_nothing_outlives_nod(world, end):
    client, _ = start_waiting(world)
    getattr(client if end == "close" else client.process, end)()
    eventually(lambda: not living(world))
    client.close()
    assert client.process.stderr.read() == b""


def test_a_timeout_terminates_with_time_to_clean_up_and_then_kills(world):
    tidy = "(trap 'sleep 0.2; echo tidied; exit' TERM; sleep 100 & wait); echo late"
    stubborn = "trap '' TERM; echo $$ > pids; sleep 100"
    results = play(world, bash(tidy, timeout_ms=700), bash(stubborn, timeout_ms=700))
    assert results[0]["text"].startswith("tidied\n[timed out")
    facts = [result["details"]["command_result"] for result in results]
    assert [(each["timed_out"], each["signal"]) for each in facts] == [
        (True, "SIGTERM"),
        (True, "SIGKILL"),
    ]
    assert not living(world)


@pytest.mark.parametrize("end", ["session", "nod"])
def test_the_call_returns_when_the_shell_exits_and_its_children_last_until_the_end(world, end):
    printer = "(yes | head -c 500000 && touch printed; exec yes) & echo $! >> pids"
    alone = "(set -m; sleep 100 & echo $! >> pids)"
    results = play(world, bash(FAMILY + printer), bash(alone))
    assert all(text.endswith("[exit code 0]") for text in texts(results))
    eventually((world.workspace / "printed").exists)
    assert len(living(world)) == 8
    client = world.clients[-1]
    if end == "session":
        client.call("session/close", sessionId=client.session)
    else:
        client.process.kill()
    eventually(lambda: not living(world))


def test_a_command_that_signals_its_own_group_harms_neither_nod_nor_its_guard(world):
    stray = "(set -m; sleep 100 & echo $! >> pids)"
    killed, stopped = play(world, bash(f"{stray}; kill -9 0"), bash("kill -STOP 0", timeout_ms=300))
    assert killed["text"] == "[ended by SIGKILL]"
    assert "timed out" in stopped["text"]
    assert living(world)
    world.clients[-1].process.kill()
    eventually(lambda: not living(world))


@needs_proc
def test_finished_commands_leave_no_descriptors_open(world):
    world.script(bash("true"), "warm", *[bash("true"), bash("sleep 0.1 &")] * 8, "done")
    turn(world, client := world.session())
    descriptors = f"/proc/{client.process.pid}/fd"
    before = len(os.listdir(descriptors))
    client.prompt()
    eventually(lambda: len(os.listdir(descriptors)) <= before + 2)


@needs_proc
async def test_a_program_can_be_held_to_an_amount_of_memory(tmp_path):
    async def status(memory):
        command = ["dd", "if=/dev/zero", "of=/dev/null", "bs=32M", "count=1"]
        async with guarded(command, cwd=tmp_path, env=os.environ, memory=memory) as run:
            return await run.process.wait()

    assert [await status(memory) for memory in (None, 64 << 20, 16 << 20)] == [0, 0, 1]


SAVES_ON_TERM = """
trap 'seq 100000; sleep 0.4; echo saved >> saved; exit' TERM
echo $$ >> pids
sleep 100 & wait
"""


@pytest.mark.parametrize(
    "start",
    [
        bash("bash daemon.sh &"),
        bash("(set -m; (bash daemon.sh &) &)"),  # Its group's leader has gone, as a daemon's has.
        bash("bash daemon.sh", run_in_background=True),
    ],
    ids=["child", "daemon", "job"],
)
def test_a_close_lets_what_still_runs_save_its_work_and_then_kills_the_rest(world, start):
    world.write("daemon.sh", SAVES_ON_TERM)
    play(world, start, bash("trap '' TERM; sleep 100 & echo $! > stubborn"))
    world.wait_for(world.workspace / "pids")
    client = world.clients[-1]
    client.call("session/close", sessionId=client.session)
    assert (world.workspace / "saved").read_text() == "saved\n"
    assert not living(world)
    eventually(lambda: not is_alive(int((world.workspace / "stubborn").read_text())))


@pytest.mark.parametrize("work", ["true", "seq 100000"], ids=["ends", "fills its pipe"])
def test_the_time_for_which_nod_is_suspended_does_not_time_a_command_out(world, work):
    command = f"kill -STOP $PPID; echo > stopped; {work}; exit 7"
    world.script(bash(f"sleep 0.1; {command}", timeout_ms=2000), "done")
    client = world.session()
    prompt = client.start_prompt()
    client.until(lambda message: message.get("method") == "session/request_permission")
    world.wait_for(world.workspace / "stopped")
    time.sleep(2.2)
    client.process.send_signal(signal.SIGCONT)
    client.finish(prompt)
    assert texts(world.results(client.session))[0].endswith("[exit code 7]")
