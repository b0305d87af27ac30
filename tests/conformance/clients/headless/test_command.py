"""`nod check-client`, run as a user runs it."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from nod_conformance.clients.v1.scenarios import SCENARIOS
from nod_protocol import schema

PLAIN = Path(__file__).parents[2] / "plain_client.py"
HELLO = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":1}}'


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_a_correct_client_passes_and_its_report_fits_the_schema(cli, reference, tmp_path):
    (tmp_path / "my client.py").symlink_to(reference[1])
    done = cli("--scenario", "files", "--", sys.executable, "my client.py", "{agent}")
    assert done.returncode == 0
    assert "[1/1] files" in done.stderr
    assert done.stdout.splitlines()[-1].startswith("PASS nod-reference-client 1.0")
    jsonschema.validate(done.report, schema("conformance") | {"$ref": "#/$defs/Report"})
    assert done.grades["fs-read"]["status"] == "pass"
    assert done.grades["terminal-kill"]["status"] == "not_exercised"
    assert done.grades["fs-read-unsaved"]["status"] == "not_observable"


def test_a_failure_shows_the_wire_and_a_command_that_repeats_it(cli, faulty, nod):
    done = cli("--scenario=files", "--scenario=extensions", "--", *faulty("fs-read-limit"))
    assert done.returncode == 1
    grade = done.grades["fs-read-limit"]
    request, answer = grade["wire"]
    assert request["text"].endswith('"limit":2}}')
    assert answer["text"] in done.stdout
    again = subprocess.run(
        [*nod, *shlex.split(grade["repeat"])[1:]], capture_output=True, text=True
    )
    assert again.returncode == 1
    assert "[1/1] files" in again.stderr
    assert "FAIL fs-read-limit" in again.stdout


def test_the_other_tiers_decide_only_against_a_baseline(cli, faulty, tmp_path):
    done = cli("--scenario=files", "--", *faulty("fs-read-line-ends"))
    assert (done.returncode, done.grades["fs-read-line-ends"]["status"]) == (0, "fail")
    (tmp_path / "report.json").rename(tmp_path / "old.json")
    done = cli("--scenario=files", "--baseline=old.json", "--", *faulty("fs-read-large"))
    assert done.returncode == 1
    assert [id_ for id_ in done.grades if "failed_by" in done.grades[id_]] == ["fs-read-large"]
    assert "REGRESSED fs-read-large" in done.stdout


def test_the_verdict_names_the_musts_that_were_not_exercised_and_strict_fails_them(cli):
    done = cli("--scenario=minimal", "--strict", "--seed=9", "--", sys.executable, PLAIN, "{agent}")
    musts = [each for each in done.grades.values() if each["tier"] == "must"]
    missed = [each for each in musts if each["status"] == "not_exercised"]
    assert (done.returncode, done.report["seed"]) == (1, 9)
    assert [each for each in done.grades.values() if "failed_by" in each] == missed
    assert f"{len(missed)} musts were not exercised" in done.stdout.splitlines()[-1]
    assert all(each["reach"] in done.stdout for each in missed)
    assert "session-load-advertised, session-load-params: Load a session" in done.stdout


def test_a_project_can_adopt_the_kit_and_hears_of_stale_entries(cli, faulty, reference, tmp_path):
    broken = ["--scenario=files", "--", *faulty("fs-read-limit")]
    assert cli("--write-expected", "known.toml", *broken).returncode == 1
    known = tmp_path / "known.toml"
    text = known.read_text() + 'terminal-kill = "Überfällig"\n'
    known.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))

    accepted = cli("--expected-failures", known, *broken)
    assert (accepted.returncode, accepted.report["stale"]) == (0, [])
    assert accepted.grades["fs-read-limit"]["status"] == "fail"

    renewing = ["--expected-failures", known, "--write-expected", known, "--scenario=files"]
    fixed = cli(*renewing, "--", *reference, "{agent}")
    assert known.read_text() == '[failures]\nterminal-kill = "Überfällig"\n'
    assert (fixed.returncode, fixed.report["stale"]) == (0, ["fs-read-limit"])
    assert "STALE fs-read-limit" in fixed.stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["sh", "-c", "echo no such flag >&2; exit 3", "{agent}"], "no such flag"),
        (["sh", "-c", "{agent} </dev/null"], "never sent the agent a message"),
        (["sh", "-c", "sleep 600", "{agent}"], "never sent the agent a message"),
        (["no-such-client", "{agent}"], "Cannot run no-such-client"),
    ],
)
def test_a_client_that_never_connects_is_an_error(cli, command, cause):
    done = cli("--timeout=2", "--examples=0", "--", *command)
    assert (done.returncode, done.report["verdict"]) == (2, "error")
    assert cause in done.stdout
    assert "pass" not in {grade["status"] for grade in done.grades.values()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Give a client's command"),
        (["--", "true"], "Put {agent}"),
        (["--scenario=flies", "--", "true", "{agent}"], "no scenario 'flies'"),
        (["--expected-failures=absent.toml", "--", "true", "{agent}"], "absent.toml"),
        (["--expected-failures=typo.toml", "--", "true", "{agent}"], "fs-raed"),
        (["--expected-failures=flat.toml", "--", "true", "{agent}"], "[failures]"),
        (["--baseline=flat.toml", "--", "true", "{agent}"], "Cannot read the baseline flat.toml"),
        (["--guided", "--scenario=files"], "in the chat"),
        (["--html=.", "--", "true", "{agent}"], "Cannot write"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(cli, tmp_path, arguments, cause):
    (tmp_path / "typo.toml").write_text('[failures]\nfs-raed = "x"')
    (tmp_path / "flat.toml").write_text('fs-read = "x"')
    done = cli(*arguments)
    assert (done.returncode, done.report) == (2, None)
    assert cause in done.stderr


def test_a_client_that_sends_without_end_is_cut_off(cli):
    done = cli("--scenario=minimal", "--patience=0.5", "--", "sh", "-c", "yes '{}' | {agent}")
    assert done.grades["transport-only-messages"]["status"] == "fail"
    assert "without end" in done.report["error"]


def test_the_reports_are_written_though_nobody_reads_the_terminals(nod, reference, tmp_path):
    command = [*nod, "check-client", "--scenario=files", "--html=page", "--", *reference, "{agent}"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as kit:
        kit.stdout.close()
    assert "fs-read" in (tmp_path / "page").read_text()


def test_a_temporary_folder_that_is_too_deep_is_named(cli, tmp_path, monkeypatch):
    (deep := tmp_path / ("x" * 100)).mkdir()
    monkeypatch.setenv("TMPDIR", str(deep))
    done = cli("--examples=0", "--", "true", "{agent}")
    assert (done.returncode, "Set a shorter TMPDIR" in done.stderr) == (2, True)


def test_the_guided_mode_says_that_it_is_for_an_editor_to_start(nod, tmp_path):
    keys, terminal = os.openpty()
    command = [*nod, "check-client", "--guided", f"--progress={tmp_path}"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True)
    os.close(keys)
    os.close(terminal)
    assert (done.returncode, "as a custom agent" in done.stderr) == (2, True)


def test_scenarios_are_listed(cli):
    assert [line.split()[0] for line in cli("--list").stdout.splitlines()] == list(SCENARIOS)


def test_a_client_that_never_prompts_does_not_pass(cli):
    script = f"echo '{HELLO}' | {{agent}}"
    done = cli("--scenario=all-capabilities", "--scenario=files", "--", "sh", "-c", script)
    assert done.grades["init-first"]["status"] == "pass"
    assert "never sent a prompt" in done.stdout
    assert (done.returncode, done.report["verdict"], "PASS" in done.stdout) == (2, "error", False)
    for id_ in ("session-load-advertised", "init-any-capabilities", "fs-read", "init-awaited"):
        assert done.grades[id_]["status"] == "not_exercised"


def test_a_client_that_crashes_before_any_prompt_is_an_error(cli):
    script = f"echo '{HELLO}' | {{agent}}; echo Traceback; exit 1"
    done = cli("--scenario=files", "--", "sh", "-c", script)
    assert done.returncode == 2
    assert "Traceback" in done.stdout


@pytest.mark.skipif(not Path("/proc/self/environ").exists(), reason="needs /proc")
def test_no_process_is_left_behind(cli, tmp_path):
    pids = tmp_path / "pids"
    script = (
        "trap '' TERM; setsid env -i sleep 600 & unmarked=$!;"
        "orphan=$(setsid sleep 600 >/dev/null & echo $!);"
        f"echo $unmarked $orphan $$ >{shlex.quote(str(pids))};"
        f"(echo '{HELLO}'; sleep 600) | {{agent}}"
    )
    done = cli("--scenario=minimal", "--patience=0.5", "--", "sh", "-c", script)
    assert "still running" in done.report["scenarios"][0]["ending"]
    assert not any(map(is_running, pids.read_text().split()))


def test_an_interrupted_run_ends_its_clients(nod, tmp_path):
    os.mkfifo(started := tmp_path / "started")
    script = f"echo $$ $PWD >{shlex.quote(str(started))}; exec sleep 600"
    command = [*nod, "check-client", "--scenario=minimal", "--", "sh", "-c", script, "{agent}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as kit:
        pid, folder = started.read_text().split(maxsplit=1)
        kit.send_signal(signal.SIGINT)
    assert kit.returncode == 2
    assert not is_running(pid)
    assert not Path(folder.strip()).exists()


def test_a_client_that_ignores_the_cue_is_stopped_with_ctrl_c(cli):
    done = cli(
        "--scenario=cancel",
        "--scenario=terminals",
        "--patience=8",
        "--",
        sys.executable,
        PLAIN,
        "{agent}",
    )
    assert done.grades["cancel-permission"]["status"] == "pass"
    assert done.grades["cancel-request"]["status"] == "pass"  # It has no terminal.
    assert done.grades["cancel-internal"]["status"] == "not_applicable"
