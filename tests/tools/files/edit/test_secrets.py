"""The file tools neither destroy a key nor record a part of one."""

import json

from tests.support.tool_runs import assert_failed, texts, turn
from tests.support.world import call

KEY = "sk-test-QWERTYUIOP1234567890ZXCVBNM"


def play(world, *steps):
    world.env["OPENAI_API_KEY"] = KEY
    world.script(*steps, "done")
    client = world.session()
    return turn(world, client), json.dumps(world.record(client.session))


def test_the_placeholder_is_never_written_over_a_key(world):
    path = world.write(".env", f"K={KEY}\nA=1\n")
    (read, written, *_), _ = play(
        world,
        call("read", file_path=".env"),
        call("write", file_path=".env", content="K=[secret]\nA=2\n"),
        call("edit", file_path=".env", old_string="A=1", new_string="A=3"),
    )
    assert read["text"] == "1\tK=[secret]\n2\tA=1"
    assert_failed([written], "Use edit on the text around it")
    assert path.read_text() == f"K={KEY}\nA=3\n"


def test_nor_is_it_saved_in_a_keys_place_elsewhere(world):
    world.write("old.ini", f"K={KEY}\n")
    other = world.write("other.ini", "A=1\n")
    (_, _, moved, copied, code), _ = play(
        world,
        call("read", file_path="old.ini"),
        call("read", file_path="other.ini"),
        call("write", file_path="new.ini", content="K=[secret]\n"),
        call("edit", file_path="other.ini", old_string="A=1", new_string="A=1\nK=[secret]"),
        call("write", file_path="a.py", content="print(names[secret])\n"),
    )
    assert_failed([moved, copied], "such as cp or mv", "such as cp or mv")
    assert not (world.workspace / "new.ini").exists()
    assert other.read_text() == "A=1\n"
    assert code["text"].startswith("Created")


def test_a_pipe_in_the_place_of_the_file_that_was_read_holds_nothing_up(world):
    world.write("old.ini", f"K={KEY}\n")
    (_, _, moved), _ = play(
        world,
        call("read", file_path="old.ini"),
        call("bash", command="rm old.ini && mkfifo old.ini"),
        call("write", file_path="new.ini", content="K=[secret]\n"),
    )
    assert (world.workspace / "old.ini").is_fifo()
    assert_failed([moved], "such as cp or mv")


def test_source_code_that_reads_like_the_placeholder_is_written(world):
    source = "useEffect(load, [secret]);\n"
    world.write("a.js", source)
    play(world, call("read", file_path="a.js"), call("write", file_path="b.js", content=source))
    assert (world.workspace / "b.js").read_text() == source


def test_a_key_is_not_recorded_in_part_where_a_line_or_a_diff_is_cut(world):
    world.write("grepped", f"{'x' * 475}{KEY} and on\n")
    world.write("read", f"{'x' * 1975}{KEY}\n")
    world.write("edited", f"{'x' * 20_000}{KEY}{'x' * 2025}old{'x' * 2025}{KEY}\n")
    results, record = play(
        world,
        call("grep", pattern="x", path="grepped"),
        call("read", file_path="read"),
        call("read", file_path="edited"),
        call("edit", file_path="edited", old_string="old", new_string="new"),
    )
    grepped, read, _, edited = texts(results)
    assert grepped.startswith(f"grepped:1:{'x' * 475}[secret]…")
    assert "x[secret]… [line cut" in read
    assert edited.startswith("Edited")
    assert KEY[:12] not in record
    assert KEY[-12:] not in record


def test_nor_where_a_line_is_cut_to_the_budget_of_a_result(world):
    world.settings(limits={"tool_result": 500})
    world.write("a", f"{'x' * 340}{KEY}{'x' * 400}\n")
    [read], _ = play(world, call("read", file_path="a"))
    assert "x[secret]… [line cut" in read["text"]
