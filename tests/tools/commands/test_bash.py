"""`bash` in the foreground: its result, its environment and its output."""

import stat
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from nod.base.redaction import StreamRedactor
from tests.support.client import choose
from tests.support.tool_runs import (
    MIB,
    assert_failed,
    eventually,
    needs_proc,
    peak_memory,
    play,
    texts,
    turn,
)
from tests.support.world import call

SECRET = "sk-very-secret-key"


def bash(command, **more):
    return call("bash", command=command, **more)


def facts(result):
    return result["details"]["command_result"]


def test_a_failing_command_is_a_result_with_all_its_facts(world):
    world.write("sub dir/x", "")
    command = "pwd; printf é >&2; exit 3"
    failed, killed = play(world, bash(command, workdir="sub dir"), bash("kill -SEGV $$"))
    cwd = str(world.workspace / "sub dir")
    assert failed["text"] == f"{cwd}\né\n[exit code 3]"
    card = world.clients[-1].calls()[0]
    assert (card["status"], card["kind"], card["title"]) == (
        "completed",
        "execute",
        f"{command} (exit 3)",
    )
    reported = card["rawOutput"]["command_result"]
    assert reported.pop("duration_ms") >= 0
    assert reported == {
        "kind": "foreground",
        "command": command,
        "cwd": cwd,
        "exit_code": 3,
        "signal": None,
        "timed_out": False,
        "stdout_bytes": len(cwd.encode()) + 1,
        "stderr_bytes": 2,
        "lines": 2,
        "confined": False,
        "truncated": False,
        "output_file": None,
    }
    assert (facts(killed)["exit_code"], facts(killed)["signal"]) == (None, "SIGSEGV")


def test_a_command_has_no_input_no_terminal_no_keys_and_a_clean_slate(world):
    world.env |= {"NOD_API_KEY": SECRET, "FORCE_COLOR": "1", "PAGER": "less", "odd-name": "kept"}
    results = play(
        world,
        bash("cat; read line; echo $?"),
        bash("(: </dev/tty) 2>/dev/null || echo none"),
        bash('echo "[$NOD_API_KEY$FORCE_COLOR]" $PAGER $GIT_PAGER $NO_COLOR; printenv odd-name'),
        bash("yes | head -1; wait; jobs; trap"),
        bash("printf '\\xff\\0a'"),
        bash("--version 2>/dev/null"),
    )
    outputs = ["1", "none", "[] cat cat 1\nkept", "y", "�\0a"]
    assert texts(results)[:-1] == [f"{each}\n[exit code 0]" for each in outputs]
    assert texts(results)[-1].startswith("[exit code 127.")


def test_what_cannot_run_says_why(world):
    results = play(
        world,
        *(bash("ls", workdir="nope"), bash("a\0"), bash("ls", timeout_ms=600_001), bash("")),
        bash(": " + "x" * 2 * MIB),
    )
    assert_failed(results, "not a folder", "NUL", "timeout_ms", "command", "Write it to a file")


def test_a_rejected_command_does_not_run(world):
    world.script(bash("touch made"), "done")
    client = world.session()
    client.handlers["session/request_permission"] = choose("reject")
    assert_failed(turn(world, client), "USER_REJECTED")
    assert not (world.workspace / "made").exists()


def test_output_is_shown_while_the_command_runs_and_at_a_measured_pace(world):
    wait = "until [ -e go ]; do sleep 0.01; done"
    world.script(bash(f"echo first; {wait}; for n in $(seq 99); do echo $n; sleep 0.005; done"), "")
    client = world.session()
    prompt = client.start_prompt()
    client.until(lambda message: "```\\nfirst\\n```" in str(message))
    world.write("go", "")
    client.finish(prompt)
    live = [each for each in client.updates("tool_call_update") if "status" not in each]
    [result] = world.results(client.session)
    assert 2 <= len(live) <= facts(result)["duration_ms"] / 100 + 2


def test_of_a_long_output_the_model_gets_both_ends_and_can_read_the_rest(world):
    [result] = play(world, bash("seq 100000"))
    saved = Path(facts(result)["output_file"])
    assert facts(result)["truncated"]
    *lines, _ = result["text"].splitlines()
    [(at, gap)] = [(at, line) for at, line in enumerate(lines) if not line.isdigit()]
    missing = 100_000 - (len(lines) - 1)
    assert gap.startswith(f"[… {missing:,} lines are left out. The output is in {saved};")
    assert 100 < at < len(lines) - 100
    assert [*map(int, lines[:at] + lines[at + 1 :])] == [
        *range(1, at + 1),
        *range(at + missing + 1, 100_001),
    ]
    assert facts(result)["lines"] == 100_000
    assert result["text"].endswith("\n100000\n[exit code 0]")
    assert saved.read_text().split() == [str(n) for n in range(1, 100_001)]
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert list(saved.parent.iterdir()) == [saved]


@needs_proc
def test_a_flood_takes_bounded_memory_and_disk_while_the_client_is_not_reading(world):
    world.script(bash(f"yes | head -c {160 * MIB}; touch printed"), "done")
    client = world.session()
    prompt = client.start_prompt()
    client.until_update(status="in_progress")
    client.reading.clear()
    eventually((world.workspace / "printed").exists)
    client.reading.set()
    client.finish(prompt)
    [result] = world.results(client.session)
    saved = Path(facts(result)["output_file"])
    assert facts(result)["stdout_bytes"] == 160 * MIB
    assert 64 * MIB < saved.stat().st_size < 64 * MIB + 100
    assert peak_memory(client) < 130 * MIB
    saved.unlink()


def test_a_secret_is_in_no_update_record_or_file_even_when_printed_in_parts(world):
    world.env["NOD_API_KEY"] = SECRET
    world.write("key", SECRET)
    [result] = play(world, bash("head -c 9 key; sleep 0.3; tail -c +10 key; seq 20000; cat key"))
    saved = Path(facts(result)["output_file"]).read_text()
    assert saved.count("[secret]") == 2
    client = world.clients[-1]
    assert SECRET[:9] not in saved + str(client.seen) + str(world.record(client.session))


@given(st.lists(st.sampled_from([SECRET, "sk-", "s", "é", "y"])), st.integers(1, 25))
def test_where_a_stream_is_cut_makes_no_difference(words, size):
    data, redactor = "".join(words).encode(), StreamRedactor({SECRET, "s"})
    text = "".join(redactor.feed(data[at : at + size]) for at in range(0, len(data), size))
    assert text + redactor.feed(b"", final=True) == data.decode().replace(SECRET, "[secret]")


def test_pwsh_is_offered_only_where_it_is_installed(world):
    world.env["PATH"] = str(world.workspace)
    assert_failed(play(world, call("pwsh", command="1")), "UNKNOWN_TOOL")
