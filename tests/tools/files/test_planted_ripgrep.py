"""A command can write to the working folder, so a search never runs a program from there."""

from tests.support.world import call


def test_an_rg_in_a_relative_folder_of_path_is_not_run(world):
    world.write("rg", f"#!/bin/sh\ntouch '{world.root}/canary'\n").chmod(0o755)
    world.write("a.txt", "needle\n")
    world.env["PATH"] = f".:{world.env['PATH']}"
    world.script(call("grep", pattern="needle"), "done")
    client = world.session()
    client.prompt()

    assert "a.txt" in world.results(client.session)[0]["text"]
    assert not (world.root / "canary").exists()
