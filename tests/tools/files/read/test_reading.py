"""`read` and `read_image`."""

import os
import re
from base64 import b64decode

from nod.providers.script import ScriptedModel
from tests.support.tool_runs import MIB, assert_failed, needs_proc, peak_memory, play, texts, turn
from tests.support.world import call, replies

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def read(path, **more):
    return call("read", file_path=str(path), **more)


def test_lines_are_numbered_however_the_file_was_saved(world):
    files = {
        "plain": b"one\ntw\xc3\xb6\n",
        "-r é/no end": b"one\ntw\xc3\xb6",
        "windows": b"\xef\xbb\xbfone\r\ntw\xc3\xb6\r\n",
    }
    for name, content in files.items():
        world.write(name, content)
    world.write("latin", b"caf\xe9\x0cb\n")
    results = play(world, *map(read, files), read("latin"), read(world.write("empty", "")))
    assert texts(results) == [*["1\tone\n2\ttwö"] * 3, "1\tcaf�\x0cb", "[The file is empty.]"]
    card = world.clients[-1].calls()[0]
    assert (card["kind"], card["status"]) == ("read", "completed")
    assert card["locations"] == [{"path": str(world.workspace / "plain")}]
    assert not world.clients[-1].received("session/request_permission")


def test_a_long_file_comes_in_pages_that_say_how_to_go_on(world):
    world.write("long", "".join(f"l{n}\n" for n in range(1, 2502)))
    world.write("wide", "é" * 2000 + "\n" + "😀" * 2001 + "\nend")
    first, rest, some, wide, *bad = play(
        world,
        read("long", limit=9999),
        read("long", offset=2001),
        read("long", offset=7, limit=1),
        read("wide"),
        read("long", offset=2502),
        read("wide", offset=9),
        read("long", offset=0),
    )
    assert first["text"].endswith("2000\tl2000\n[There is more. Read on with offset=2001.]")
    assert rest["text"].splitlines() == [f"{n}\tl{n}" for n in range(2001, 2502)]
    assert some["text"] == "7\tl7\n[There is more. Read on with offset=8.]"
    cut = "… [line cut; read on with offset=2, column=8001]"
    assert wide["text"] == f"1\t{'é' * 2000}\n2\t{'😀' * 2000}{cut}\n3\tend"
    assert_failed(bad, "ends at line 2,501", "ends at line 3", "INVALID_ARGS")


def test_a_page_keeps_to_the_budget_and_is_never_sent_to_a_file(world):
    world.settings(limits={"tool_result": 500})
    world.write("many", "ünï\n" * 1000)
    world.write("wide", "é" * 1500 + "\nnext")
    many, wide = texts(play(world, read("many"), read("wide")))
    assert all(400 < len(text.encode()) <= 500 for text in (many, wide))
    assert int(re.search(r"offset=(\d+)", many)[1]) == many.count("ünï") + 1
    assert f"column={2 * wide.count('é') + 1}]" in wide
    assert not (world.home / "outputs").exists()


def test_what_is_not_a_text_file_gets_a_clear_error(world):
    os.mkfifo(world.workspace / "pipe")
    (world.workspace / "loop").symlink_to("loop")
    world.write("binary", PNG)
    world.write("utf16", "hi".encode("utf-16-le"))
    causes = {
        "nope": "does not exist",
        ".": "is a folder",
        "pipe": "a pipe",
        "/dev/zero": "a device",
        "binary": "read_image",
        "utf16": "not UTF-8",
        "binary/below": "Not a directory",
        "loop": "link",
        "a\0b": "NUL",
    }
    assert_failed(play(world, *map(read, causes)), *causes.values())


@needs_proc
def test_a_huge_line_is_read_in_bounded_memory(world):
    with open(world.workspace / "huge", "wb") as file:
        file.write(b"first\n" + b"x" * MIB)
        file.seek(160 * MIB)  # The hole takes no room on disk.
        file.write(b"\nthird\nfourth\n")
    whole, late = play(world, read("huge"), read("huge", offset=4))
    cut = "… [line cut; read on with offset=2, column=2001]"
    assert whole["text"] == f"1\tfirst\n2\t{'x' * 2000}{cut}\n3\tthird\n4\tfourth"
    assert late["text"] == "4\tfourth"
    assert peak_memory(world.clients[-1]) < 130 * MIB


def test_a_read_outside_the_workspace_asks_first(world):
    (outside := world.root / "outside").write_text("far")
    world.script(read(outside), "done")
    client = world.session()
    assert texts(turn(world, client)) == ["1\tfar"]
    assert len(client.received("session/request_permission")) == 1


def test_an_image_is_known_by_its_content(world):
    images = {
        "image/png": PNG,
        "image/jpeg": b"\xff\xd8\xff\xe0\0\x10JFIF",
        "image/webp": b"RIFF\n\0\0\0WEBPVP8 ",
        "image/gif": b"GIF89a\1\0\1\0",
    }
    for name, content in images.items():
        world.write(name, content)
    world.write("text.png", "words")
    os.truncate(world.write("big.png", PNG), 20 * MIB + 1)
    names = [*images, "text.png", "big.png", "nope.png"]
    results = play(world, *(call("read_image", file_path=name) for name in names))
    sent = [result["images"][0] for result in results[:4]]
    assert {image["mime_type"]: b64decode(image["data"]) for image in sent} == images
    assert world.clients[-1].calls()[0]["content"][-1]["content"]["type"] == "image"
    assert_failed(results[4:], "no PNG", "larger than 20 MiB", "does not exist")


async def test_a_model_without_vision_is_told_so(world):
    world.write("a.png", PNG)
    model = ScriptedModel(replies(call("read_image", file_path="a.png"), "done"))
    model.vision = False
    async with world.agent(model=model) as agent:
        await (session := await agent.new_session()).prompt("go")
    assert_failed(world.results(session.id), "cannot see images")
