"""The file tools with a client that offers its own reads and writes."""

from pathlib import Path

import pytest

from tests.support.client import Failed
from tests.support.tool_runs import MIB, assert_failed, texts, turn
from tests.support.world import call

BOM = b"\xef\xbb\xbf"
READ = call("read", file_path="a")
EDIT = call("edit", file_path="a", old_string="two", new_string="2")


def raw_read(path):
    return path.read_bytes().decode()


def raw_write(path, text):
    path.write_bytes(text.encode())


def editor(world, *steps, read=raw_read, write=raw_write):
    """A session whose client reads and writes in the given ways. None is not offered."""
    world.script(*steps, "done")
    client = world.session(fs={"readTextFile": bool(read), "writeTextFile": bool(write)})
    client.handlers |= {
        "fs/read_text_file": lambda params: {"content": read(Path(params["path"]))},
        "fs/write_text_file": lambda params: write(Path(params["path"]), params["content"]) or {},
    }
    return client


def failing(code, message):
    def fail(*arguments):
        raise Failed({"code": code, "message": message})

    return fail


def test_unsaved_text_is_read_and_edited_and_the_editor_saves_it(world):
    path = world.write("a", BOM + b"one\r\nkept\n3\r\n")
    buffers = {path: "one\nkept\ntwo\n3\n"}
    client = editor(world, READ, EDIT, read=buffers.get, write=buffers.__setitem__)
    assert turn(world, client)[0]["text"] == "1\tone\n2\tkept\n3\ttwo\n4\t3"
    assert buffers[path] == "\ufeffone\r\nkept\n2\r\n3\r\n"
    assert path.read_bytes() == BOM + b"one\r\nkept\n3\r\n"


@pytest.mark.parametrize(
    ("read", "write"),
    [
        (lambda path: path.read_text("utf-8-sig"), raw_write),
        (lambda path: path.read_text().removesuffix("\n"), raw_write),
        (Path.read_text, lambda path, text: raw_write(path, text.replace("\r", ""))),
        (Path.read_text, lambda path, text: raw_write(path, "\ufeff" + text.replace("\n", "\r\n"))),
        (Path.read_text, None),
        (None, raw_write),
    ],
    ids=["reads LF", "drops the last newline", "saves LF", "adds its own", "no write", "no read"],
)
def test_an_edit_keeps_the_other_bytes_whatever_the_editor_does_to_them(world, read, write):
    path = world.write("a", BOM + b"one\r\ntwo\r\nthree\nfour\r\n")
    again = call("edit", file_path="a", old_string="four", new_string="4")
    client = editor(world, READ, EDIT, again, read=read, write=write)
    client.prompt()
    assert path.read_bytes() == BOM + b"one\r\n2\r\nthree\n4\r\n"
    assert bool(client.received("fs/read_text_file")) == bool(read)
    assert len(client.received("fs/write_text_file")) == (2 if write else 0)


def test_error_32002_in_any_words_means_that_the_editor_has_no_such_file(world):
    kept = world.write("on disk", "mine")
    writes = [call("write", file_path=name, content="new") for name in ("d/a", "on disk")]
    client = editor(world, READ, *writes, read=failing(-32002, "Introuvable"))
    absent, created, unread = turn(world, client)
    assert_failed([absent, unread], "does not exist", "not read it")
    assert created["text"].startswith("Created")
    assert [each["content"] for each in client.received("fs/write_text_file")] == ["new"]
    assert ((world.workspace / "d/a").read_text(), kept.read_text()) == ("new", "mine")


@pytest.mark.parametrize(
    "read", [failing(-32603, "ENOENT"), lambda path: ""], ids=["error", "empty"]
)
def test_a_file_that_is_not_on_disk_is_absent_however_the_editor_says_so(world, read):
    client = editor(world, READ, call("write", file_path="a", content="new"), read=read)
    absent, created = turn(world, client)
    assert_failed([absent], "does not exist")
    assert created["text"].startswith("Created")
    assert [each["content"] for each in client.received("fs/write_text_file")] == ["new"]


def test_an_editor_that_refuses_is_not_bypassed(world):
    path = world.write("a", "two")
    refusing = editor(world, READ, read=failing(-32603, "not found, or rather denied"))
    assert_failed(turn(world, refusing), "rather denied")
    refusing = editor(world, READ, EDIT, write=failing(-32603, "locked"))
    assert_failed(turn(world, refusing)[1:], "locked")
    assert path.read_text() == "two"


def test_only_the_workspaces_ordinary_text_goes_through_the_editor(world):
    world.write("binary", b"\0\1")
    world.write("latin", b"\xe9")
    big = world.write("a", "two\n" + "x\n" * MIB)
    (outside := world.root / "outside").write_text("far")
    reads = [call("read", file_path=name) for name in ("binary", "latin", str(outside))]
    client = editor(world, *reads, READ, EDIT)
    assert texts(turn(world, client))[1:3] == ["1\t�", "1\tfar"]
    assert big.read_text().startswith("2\nx\n")
    assert client.received("fs/read_text_file") == client.received("fs/write_text_file") == []


def test_a_buffer_that_has_not_followed_the_disk_does_not_undo_a_command(world):
    def save(path, text):
        buffers[path] = text
        raw_write(path, text)

    path = world.write("a", "one\ntwo\n")
    buffers = {path: "one\ntwo"}
    append, remove = (call("bash", command=each) for each in ("echo three >> a", "rm a"))
    steps = READ, append, EDIT, READ, EDIT, append, READ, remove, READ
    results = turn(world, editor(world, *steps, read=buffers.get, write=save))
    assert_failed([results[2], results[8]], "has changed since", "does not exist")
    assert buffers[path] == "one\n2\nthree\n"
    assert results[6]["text"] == "1\tone\n2\t2\n3\tthree\n4\tthree"
