"""Background jobs."""

from tests.support.tool_runs import assert_failed, eventually, is_alive, play, texts, turn
from tests.support.world import call


def job(command, **more):
    return call("bash", command=command, run_in_background=True, **more)


def until(name):
    return f"until [ -s {name} ]; do sleep 0.01; done"


def test_a_job_runs_beside_the_turn_and_gives_each_piece_of_output_once(world):
    command = f"{until('a')}; echo one; echo > b; {until('c')}; echo two; exit 4"
    none, started, _, first, listed, _, second, third = play(
        world,
        call("job_list"),
        job(command),
        call("bash", command=f"echo > a; {until('b')}"),
        call("job_output", job_id="job-1"),
        call("job_list"),
        call("bash", command="echo > c"),
        call("job_output", job_id="job-1", wait=True),
        call("job_output", job_id="job-1", wait=True),
    )
    running = "[job-1: running. Use job_output or job_kill.]"
    assert texts([none, started, first]) == ["There are no jobs.", running, f"one\n{running}"]
    assert listed["text"] == f"job-1 (running): {command}"
    assert texts([second, third]) == ["two\n[job-1: exit code 4.]", "[job-1: exit code 4.]"]
    facts = [each["details"]["command_result"] for each in (started, second)]
    assert [(each["kind"], each["exit_code"]) for each in facts] == [
        ("background", None),
        ("background", 4),
    ]


def test_a_job_can_be_killed_or_given_a_timeout(world):
    *_, killed, again, _, timed_out, unknown = play(
        world,
        job("sleep 100 & echo $! > pid; wait"),
        call("bash", command=until("pid")),
        *[call("job_kill", job_id="job-1")] * 2,
        job("sleep 100", timeout_ms=50),
        call("job_output", job_id="job-2", wait=True),
        call("job_kill", job_id="job-9"),
    )
    assert texts([killed, again]) == ["[job-1: ended by SIGTERM.]"] * 2
    assert not is_alive((world.workspace / "pid").read_text().strip())
    assert "timed out" in timed_out["text"]
    assert_failed([unknown], "no job 'job-9'")


def test_a_job_outlasts_a_cancel_but_not_its_session_and_its_id_is_not_reused(world):
    world.script(
        job(f"echo $$ > pid; {until('go')}; echo ready; exec sleep 100"),
        call("job_output", job_id="job-1", wait=True),
        *(call("job_output", job_id="job-1"), job("true"), "done"),
    )
    client = world.session()
    prompt = client.start_prompt()
    client.until_update(name="job_output")
    world.write("go", "\n")
    client.until(lambda message: "```\\nready" in str(message))
    client.cancel()
    assert client.finish(prompt) == {"stopReason": "cancelled"}
    pid = (world.workspace / "pid").read_text().strip()
    assert is_alive(pid)
    client.call("session/close", sessionId=client.session)
    eventually(lambda: not is_alive(pid))
    client.load(client.session)
    gone, new = turn(world, client)
    assert_failed([gone], "job-1 is gone")
    assert new["text"].startswith("[job-2:")


def test_the_number_of_running_jobs_is_limited(world):
    *started, refused = play(world, [job("exec sleep 100")] * 33)
    assert not any("code" in result for result in started)
    assert_failed([refused], "32 jobs are running")


def test_what_a_child_prints_after_its_shell_has_ended_is_not_lost(world):
    later = "(until [ -e go ]; do sleep 0.01; done; echo later; touch printed; sleep 100) &"
    results = play(
        world,
        call("bash", command="echo soon > >(sleep 0.02; cat)"),
        call("bash", command=later, run_in_background=True),
        call("job_output", job_id="job-1", wait=True),
        call("bash", command="touch go; until [ -e printed ]; do sleep 0.01; done"),
        call("job_output", job_id="job-1"),
    )
    assert texts(results)[0] == "soon\n[exit code 0]"
    assert texts(results)[4] == "later\n[job-1: exit code 0.]"
