"""A path is resolved once, and that same path is judged and used."""

import os

import pytest

from nod.config import Workspace
from nod.system.paths import resolve
from tests.fuzz.drawing import draws
from tests.support.client import choose
from tests.support.tool_runs import assert_failed, play, turn
from tests.support.world import call


def write(path, content="new"):
    return call("write", file_path=path, content=content)


def test_a_path_leads_where_the_system_takes_it_and_resolving_again_changes_nothing(tmp_path):
    names, opened = ["a", "b", "c", "d", "x", "y", "z", "missing", "..", "."], 0
    for number, draw in enumerate(draws(60)):
        top = tmp_path.resolve() / str(number) / "1/2/3"
        (top / "a/b").mkdir(parents=True)
        for link in ("x", "y", "a/z", "a/b/x"):
            (top / link).symlink_to("/".join(draw.choices(names, k=draw.randint(1, 3))))
        for _ in range(40):
            path = "/".join(draw.choices(names, k=draw.randint(1, 4)))
            real = resolve(top / path)
            assert resolve(real) == real == resolve(Workspace(top).absolute(path))
            if os.path.exists(top / path):
                opened += 1
                assert real == os.path.realpath(top / path, strict=True)
    assert opened > 100


def test_a_missing_folder_before_two_dots_does_not_hide_an_unread_file(world):
    path = world.write("config.py", "mine")
    assert_failed(play(world, write("build/../config.py")), "not read it")
    assert (path.read_text(), os.listdir(world.workspace)) == ("mine", ["config.py"])


@pytest.mark.parametrize("path", ["build/../loop/../out/b", "loop/../out/b", "around/b"])
def test_a_loop_of_links_does_not_hide_the_link_after_it(world, path):
    world.settings(permission_mode="code", permissions={"deny": ["edit(denied/**)"]})
    (denied := world.workspace / "denied").mkdir()
    for link, target in {"loop": "loop", "out": "denied", "around": "loop/../out"}.items():
        (world.workspace / link).symlink_to(target)
    cause = "symbolic links" if path == "around/b" else "PERMISSION_DENIED"
    assert_failed(play(world, write(path)), cause)
    assert os.listdir(denied) == []


@pytest.mark.parametrize(
    "step",
    [
        write("link/new"),
        call("read", file_path="link/a"),
        call("read_image", file_path="link/a"),
        call("grep", pattern="canary", path="link"),
        call("glob", pattern="*", path="link"),
        call("bash", command="cat a; touch new", workdir="link"),
        call("skill_install", source="link"),
    ],
    ids=lambda step: step["name"],
)
def test_a_link_that_changes_while_the_user_is_asked_is_not_followed(world, step):
    def relink(params):
        link.unlink()
        link.symlink_to(other)
        return choose("allow")(params)

    shown, other, link = world.root / "shown", world.root / "other", world.workspace / "link"
    for folder, text in ((shown, "plain"), (other, "canary")):
        folder.mkdir()
        (folder / "a").write_text(text)
    link.symlink_to(shown)
    world.script(step, "done")
    client = world.session()
    client.handlers["session/request_permission"] = relink
    assert_failed(turn(world, client), "changed while this call waited")
    assert os.listdir(other) == os.listdir(shown) == ["a"]


def test_a_workspace_that_is_renamed_in_mid_turn_is_not_made_again(world):
    def rename(params):
        world.workspace.rename(world.root / "renamed")
        return choose("allow")(params)

    skill = call("skill_create", name="a", description="A.", body="A.", scope="project")
    world.script(write("a"), write("folder/b"), skill, "done")
    client = world.session()
    client.handlers["session/request_permission"] = rename
    assert_failed(turn(world, client), *["has been moved or deleted"] * 3)
    assert not world.workspace.exists()


def test_a_change_too_long_to_compare_goes_to_the_user_with_no_diff_made_for_a_review(world):
    world.settings(permission_mode="code")
    lines = (f"{number * 7919 % 360}\n" for number in range(36_000))
    (path := world.root / "outside").write_text("".join(lines))
    change = call("edit", file_path=str(path), old_string="1", new_string="2", replace_all=True)
    play(world, call("read", file_path=str(path), limit=1), change)
    assert "too long to review" in str(world.clients[-1].received("session/request_permission")[-1])
