"""Going back: `/undo`, `/rewind`, `/diff` and `/fork`."""

from tests.cli.screen import DOWN, ESC
from tests.support.model_server import ModelServer
from tests.support.world import call


def writes(name):
    return call("write", file_path=name, content=f"made {name}\n"), f"Wrote {name}."


def test_diff_shows_the_changes_and_undo_gives_the_prompt_back(world, terminal):
    world.script(*writes("a"))
    screen = terminal("--allow", "write", "make a", columns=120)
    screen.see("● Wrote a.").idle().enter("/diff")
    screen.see("+made a").enter("/undo")
    screen.see("> make a", times=2)
    assert not (world.workspace / "a").exists()
    screen.type("\x03")
    screen.enter("/diff")
    screen.see("This session has changed no file.").enter("/redo")
    screen.until((world.workspace / "a").exists)


def test_rewind_picks_a_turn_and_asks_before_it_overwrites_the_users_change(world, terminal):
    with ModelServer(*writes("a"), *writes("b"), *writes("c"), "Fresh.").serving(world) as server:
        screen = terminal("--allow", "write", "make a", columns=60)
        screen.see("● Wrote a.").idle().enter("make b")
        screen.see("● Wrote b.").idle().enter("make c")
        screen.see("● Wrote c.").idle()
        mine = world.write("c", "mine")
        for answer, runs in ((ESC, 1), (f"{DOWN}\r", 2)):
            assert mine.read_text() == "mine"
            screen.enter("/rewind")
            screen.see("▸ 3 make c").type(DOWN)
            screen.see("▸ 2 make b").enter("")
            screen.see("▸ 1 The files and the conversation").enter("")
            screen.see("▸ 1 No, change nothing").see("> /rewind", times=runs).type(answer)
            screen.lose("Go back all the same?")
        screen.see("> make b", times=2).enter(" again")
        screen.see("● Fresh.").type("\x04")
        assert screen.end() == 0
        assert "make c" not in terminal("--continue").see("● Fresh.").text

    assert [each.name for each in world.workspace.iterdir()] == ["a"]
    assert "make c" not in server.requests[-1].raw.decode()


def test_fork_goes_on_in_a_copy_and_leaves_the_original(world, terminal):
    with ModelServer("One.", "Two.").serving(world) as server:
        screen = terminal("first words", columns=60)
        screen.see("● One.").enter("/fork")
        screen.see("This is now a copy").enter("in the copy")
        screen.see("● Two.").enter("/resume")
        screen.see("▸ 1 first words").enter("")
        screen.see("● One.", times=2)

    assert screen.text.count("● Two.") == 1
    assert "first words" in server.requests[1].raw.decode()
