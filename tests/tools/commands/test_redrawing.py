"""Progress bars and escape codes in a command's output."""

from pathlib import Path

import pytest

from nod.tools.commands.output import Output
from nod.tools.commands.screen import Screen
from tests.support.tool_runs import play, texts
from tests.support.world import call

BAR = r"""
echo before
for n in $(seq 3000); do printf '\r\033[K\033[32m%40s\033[0m %d/3000' '#' $n; done
printf '\nafter\n'
"""
LAST_FRAME = f"before\n{'#':>40} 3000/3000\nafter\n"


def test_the_model_gets_a_bars_last_frame_from_a_command_and_from_a_job(world):
    results = play(
        world,
        call("bash", command=BAR),
        call(
            "bash", command=f"until [ -e go ]; do sleep 0.01; done; {BAR}", run_in_background=True
        ),
        call("bash", command="touch go"),
        call("job_output", job_id="job-1", wait=True),
    )
    note = "[The command drew over 2,999 of its lines. `| cat -v` would show them.]\n"
    assert texts(results)[0] == f"{note}{LAST_FRAME}[exit code 0]"
    assert texts(results)[3] == f"{note}{LAST_FRAME}[job-1: exit code 0.]"
    assert not list(world.home.rglob("command-*.txt"))


def test_a_job_that_is_polled_gives_its_present_frame_whole(world):
    wait = "until [ -e {} ]; do sleep 0.01; done".format
    job = rf"echo log; printf 'at 10%%'; {wait('go')}; printf '\rat 99%%'"
    results = play(
        world,
        call("bash", command=job, run_in_background=True),
        call("bash", command="sleep 0.3"),
        call("job_output", job_id="job-1"),
        call("bash", command="touch go"),
        call("job_output", job_id="job-1", wait=True),
    )
    assert texts(results)[4].endswith("]\nat 99%\n[job-1: exit code 0.]")


def test_the_saved_file_has_the_last_frame_and_no_secret_that_a_colour_had_split(world):
    world.env["NOD_API_KEY"] = "sk-very-secret-key"
    command = rf"printf 'sk-very-\033[1m'; sleep 0.1; echo secret-key; seq 20000; {BAR}"
    [result] = play(world, call("bash", command=command))
    saved = Path(result["details"]["command_result"]["output_file"]).read_text()
    assert saved == "[secret]\n" + "".join(f"{n}\n" for n in range(1, 20_001)) + LAST_FRAME


@pytest.mark.parametrize(
    ("printed", "left"),
    [
        ("a\r\nb\r\n", "a\r\nb\r\n"),
        ("1%\r2%\r", "2%"),
        ("1%\r100%\r\r\ndone", "100%\ndone"),
        ("wait |\b/\b-\bok\n", "wait ok\n"),
        ("1%\x1b[1000D2%\x1b[1G3%\n", "3%\n"),
        ("a 1\nb 1\n\x1b[2Aa 2\nb 2\n", "a 2\nb 2\n"),
        ("a 1\nb 1\nc 1\n\x1b[2A\x1b[2K\rb 2\r\x1b[2Bend", "a 1\nb 2\nc 1\nend"),
        ("keep\na\nb\n\x1b[2F\x1b[Jc\n", "keep\nc\n"),
        ("\x1b[?25l\x1b]8;;http://x.test\x1b\\é\x1b]8;;\x07\x1b(B\x1b[m\x1b[K!\x1b", "é!"),
    ],
)
def test_what_is_left_does_not_depend_on_where_the_stream_is_cut(tmp_path, printed, left):
    for size in range(1, len(printed) + 1):
        output = Output(tmp_path / "out", 1000, tmp_path)
        screen = Screen(output, str)
        for at in range(0, len(printed), size):
            screen.feed(printed[at : at + size])
        screen.feed("", final=True)
        assert output.read(output.cursor()) == (left, False), size


def test_one_stream_never_draws_over_the_other(tmp_path):
    output = Output(tmp_path / "out", 1000, tmp_path)
    out, err = Screen(output, str), Screen(output, str)
    err.feed("1% ")
    out.feed("answer: 42 ")
    err.feed("\r2%\r3%")
    assert output.read(output.cursor())[0] == "1% answer: 42 3%"


def test_an_editor_sees_one_frame_at_a_time_while_the_bar_runs(world):
    world.script(
        call("bash", command=r"for n in 1 2 3; do printf '\rat %s' $n; sleep 0.2; done"), ""
    )
    (client := world.session()).prompt()
    live = [str(each) for each in client.updates("tool_call_update") if "status" not in each]
    assert {each.count("at ") for each in live} == {1}
