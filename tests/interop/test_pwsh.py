"""The tool `pwsh` on real PowerShell."""

from tests.support.tool_runs import assert_failed, is_alive, play, texts
from tests.support.world import call


def pwsh(command, **more):
    return call("pwsh", command=command, **more)


def test_text_and_objects_come_back_as_plain_text(world):
    world.write("sub é/file", "")
    quoted, table, listed = texts(
        play(
            world,
            pwsh("$a = 'it''s \"é\"'\nWrite-Output \"$a `$5 😀\" # a comment"),
            pwsh("[pscustomobject]@{Name = 'nod'}; sh -c 'exit 2'"),
            pwsh("(Get-ChildItem).Name", workdir="sub é"),
        )
    )
    assert quoted == 'it\'s "é" $5 😀\n[exit code 0]'
    assert table.split() == ["Name", "----", "nod", "[exit", "code", "2]"]
    assert listed == "file\n[exit code 0]"


def test_failures_keep_their_exit_codes_and_are_readable(world):
    commands = {"exit 7": 7, "throw 'boom'": 1, "Get-Item nope": 1, "-": 1, "Read-Host name": 1}
    results = play(world, *map(pwsh, commands))
    facts = [result["details"]["command_result"] for result in results]
    assert [each["exit_code"] for each in facts] == list(commands.values())
    assert "boom" in results[1]["text"]
    assert "Cannot find path" in results[2]["text"]
    assert not any(noise in text for text in texts(results) for noise in ("\x1b", "CLIXML"))
    assert "SetShouldExit" not in "".join(texts(results))


def test_a_job_is_stopped_and_bad_arguments_are_refused(world):
    _, _, killed, bad = play(
        world,
        pwsh("$PID > pid; Start-Sleep 100", run_in_background=True),
        call("bash", command="until [ -s pid ]; do sleep 0.02; done"),
        call("job_kill", job_id="job-1"),
        pwsh("1", workdir="nope"),
    )
    assert "running" not in killed["text"]
    assert not is_alive((world.workspace / "pid").read_text().strip())
    assert_failed([bad], "not a folder")


def test_it_runs_in_the_sandbox_for_a_user_who_has_never_run_it(world):
    world.settings(sandbox={"enabled": True})
    made, outside = texts(play(world, pwsh("Set-Content made x"), pwsh("Set-Content ../out x")))
    assert made == "[exit code 0]"
    assert (world.workspace / "made").exists()
    assert "It ran in the sandbox" in outside
    assert not (world.root / "out").exists()
