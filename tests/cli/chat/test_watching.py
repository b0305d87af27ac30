"""Seeing what goes on: cut output, jobs, the bell and the title."""

import re

from tests.cli.chat.test_chat import READY
from tests.support.world import call


def test_the_count_of_hidden_lines_is_true_and_ctrl_o_shows_them(world, terminal):
    world.script(call("bash", command="seq -f 'row %g of the output' 4500"), "Done.")
    screen = terminal("--allow", "bash", "count up", columns=60).see("● Done.")
    assert "│ … 4,492 earlier lines · Ctrl-O shows all\n  │ row 4493 of" in screen.text
    screen.type("\x0f")
    screen.until(
        lambda: screen.raw.count(b"row 4500 of the output") > 1 and b"row 2000 " in screen.raw
    )
    screen.type("\x0f")
    screen.until(lambda: b"No output is left" in screen.raw)
    rows = re.findall(r"│ row (\d+)", screen.text.partition("● Done.")[2])
    assert rows == [str(n) for n in range(1, 4501)]


def test_a_table_with_a_long_path_is_wrapped(world, terminal):
    path = "src/nod/" + "very_long_folder_name/" * 4 + "end.py"
    world.script(f"| File | Why |\n|---|---|\n| `{path}` | 1 |\n\nDone.")
    table = terminal("show it", columns=60).see("Done.").text.partition("───")[2]
    assert path in re.sub(r"[\s1]", "", table)


def test_jobs_are_counted_and_listed_and_an_end_is_shown_while_idle(world, terminal):
    job = call(
        "bash", command="until [ -e go ]; do sleep 0.05; done; exit 3", run_in_background=True
    )
    world.script(job, "Started.")
    screen = terminal("--allow", "bash", "start it", columns=120)
    screen.see("● Started.").see("ask mode · 1 job").enter("/jobs")
    screen.until(lambda: "job-1" in screen.text.partition("> /jobs")[2])
    world.write("go", "")
    screen.see("job-1 ended: exit code 3").lose("1 job")


def test_the_bell_and_the_title_say_when_nod_waits(world, terminal):
    world.script(call("bash", command="until [ -e go ]; do sleep 0.05; done"), "Done.")
    screen = terminal().see(READY)

    def state(title, bells):
        screen.until(lambda: (screen.title, screen.bells) == (f"nod · {title} · my prøject", bells))

    state("ready", 0)
    screen.enter("go")
    screen.see("Allow?")
    state("needs your answer", 1)
    screen.enter("y")
    state("working", 1)
    world.write("go", "")
    state("ready", 2)
    screen.type("\x04")
    assert (screen.end(), screen.title) == (0, "")


def test_a_notice_is_shown_each_time_but_an_openings_warning_once(world, terminal):
    world.script("Hi.")
    flags = "--allow", "no_such_tool"
    world.run("ask", *flags, "hello")
    screen = terminal("--continue", *flags, columns=120).see(READY)
    screen.enter("/compact\r/compact\r/compact")
    screen.see("There is nothing new to summarise.", times=2)
    assert len(re.findall("! .*no_such_tool", screen.text)) == 1
