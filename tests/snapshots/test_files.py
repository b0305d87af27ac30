"""What a rewind puts back on the disk, what it leaves, and what it refuses."""

import os
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest

import nod
from nod.snapshots import scan, versions
from tests.support.workspaces import bash, directed, edit, state_of, write
from tests.support.world import call

pytestmark = pytest.mark.anyio


def git(folder, *arguments):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@b", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def left(result, world):
    return {os.path.relpath(path, world.workspace): why for path, why in result.left.items()}


async def test_a_turn_that_only_reads_takes_no_snapshot(world):
    world.write("a", "text")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        reads = [
            call("read", file_path="a"),
            call("grep", pattern="t"),
            bash("ls"),
            call("job_list"),
        ]
        await model.turn(session, reads, call("todo_write", todos=[]))
        assert "turn/files" not in [each.kind for each in session.entries]
        assert (await session.rewind(1)).restored == []
        assert await session.diff() == ""
    assert not (world.home / "snapshots").exists()


async def test_nothing_of_the_users_git_runs_or_changes(world):
    top, ran = world.workspace, world.root / "ran"
    world.write("crlf.txt", "one\r\n$Id$\r\n")
    git(top, "init", "-q")
    git(top, "add", ".")
    world.write(".gitattributes", "* text eol=lf ident filter=spy diff=spy\n")
    program = f"touch '{ran}'"
    config = (
        f'[filter "spy"]\nclean = {program}\nsmudge = {program}\n[diff]\nexternal = {program}\n'
    )
    config += f"[core]\nautocrlf = true\nfsmonitor = {program}\n"
    (world.user_home / ".gitconfig").write_text(config)
    with open(top / ".git/config", "a") as file:
        file.write(config)
    before = state_of(top)
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("echo more >> crlf.txt"))
        assert " $Id$\r\n+more\n" in await session.diff()
        await session.rewind(1)
    assert state_of(top) == before
    assert not ran.exists()


async def test_git_can_read_the_store_which_is_private(world):
    world.write("sub/a", "old")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("echo new > sub/a; ln -s a sub/b; mkdir sub/a.d sub/a-"))
    [store] = (each for each in (world.home / "snapshots").iterdir() if each.is_dir())
    [ref] = store.glob(f"refs/sessions/{session.id}/*")
    assert git(store, "--git-dir=.", "cat-file", "blob", f"{ref.name}:-sub%2Fa") == b"old"
    git(store, "--git-dir=.", "fsck")
    assert all(mode & 0o077 == 0 for mode, _ in state_of(world.home).values())


async def test_it_needs_no_git_and_no_home(world, monkeypatch):
    (programs := world.root / "bin").mkdir()
    (programs / "bash").symlink_to("/bin/bash")
    monkeypatch.setenv("PATH", str(programs))
    async with directed(world, home=None) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("type git || echo none > a"))
        assert (await session.rewind(1)).restored == [world.workspace / "a"]
    assert state_of(world.workspace) == state_of(world.user_home) == {}


async def test_a_file_that_changed_since_is_named_and_only_force_overwrites_it(world):
    mine = world.write("mine", "one\n")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, *edit(mine, "one", "two"), write("new/file", "x"))
        mine.write_text("the user's")
        before = state_of(world.workspace)
        with pytest.raises(nod.RewindRefused, match="mine") as refusal:
            await session.rewind(1)
        assert (refusal.value.paths, state_of(world.workspace)) == ([mine], before)
        await session.rewind(1, force=True)
        assert [*state_of(world.workspace), mine.read_text()] == ["mine", "one\n"]
        await session.redo()
        assert state_of(world.workspace) == before
        with pytest.raises(nod.RewindRefused, match="mine"):
            await session.rewind(1)


async def test_read_only_folders_come_and_go(world):
    world.write("locked/a", "old").parent.chmod(0o555)
    before = state_of(world.workspace)
    command = "chmod u+w locked; rm -r locked; mkdir -p new/er; touch new/er/b; chmod -R a-w new"
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash(command))
        after = state_of(world.workspace)
        await session.rewind(1)
        assert state_of(world.workspace) == before
        await session.redo()
    assert state_of(world.workspace) == after != before


async def test_two_sessions_in_one_folder_each_go_back_alone(world):
    async with directed(world) as (agent, model):
        one, other = await agent.new_session(), await agent.new_session()
        await model.turn(one, bash("echo 1 > a"))
        await model.turn(other, bash("echo 2 > b"))
        await model.turn(one, bash("echo 3 > c"))
        await one.rewind(1)
        assert [*state_of(world.workspace)] == ["b"]
        await other.rewind(1)
        assert state_of(world.workspace) == {}


async def test_what_is_left_out_is_named_unless_a_file_tool_changed_it(world, monkeypatch):
    monkeypatch.setattr(scan, "MAX_SCANNED_FILE_BYTES", 100)
    monkeypatch.setattr(versions, "MAX_SCANNED_FILE_BYTES", 100)
    world.write(".gitignore", "\ufeff*.log\r\nbuild/\r\n!kept.log\r\n[\r\n")
    for name in ("a.log", "kept.log", "build/edited", "build/gone"):
        world.write(name, "one\n")
    for name in ("large", "large-edited"):
        world.write(name, "one\n" + "x" * 200)
    before = state_of(world.workspace)
    command = "echo 2 | tee -a a.log kept.log large build/edited; rm build/gone; git init -q sub"
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        edits = (*edit("build/edited", "one", "two"), *edit("large-edited", "one", "two"))
        await model.turn(session, *edits, bash(command))
        result = await session.rewind(1)
    assert left(result, world) == {
        "a.log": "ignored by git",
        "build": "ignored by git",
        "large": "too large for a snapshot",
        "sub/.git": "git's own data",
        "sub": "the folder holds other files",
    }
    assert "Not restored (ignored by git): a.log, build" in result.text
    now = state_of(world.workspace)
    assert {path for path in before if before[path] != now.get(path)} == {
        "a.log",
        "large",
        "build/gone",
    }


async def test_a_change_deep_in_an_ignored_folder_is_named(world):
    world.write(".gitignore", ".venv/\ndist/\n")
    world.write(".venv/lib/site/a", "one"), world.write("dist/a", "one")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("echo two >> .venv/lib/site/a"))
        assert left(await session.rewind(1), world) == {".venv": "ignored by git"}


async def test_a_change_of_the_ignore_rules_loses_nothing(world):
    world.write(".gitignore", "hidden*\n")
    for name in ("hidden", "hidden-folder/a", "shown", "shown-folder/a", "shown-folder/b"):
        world.write(name, "one")
    before = state_of(world.workspace)
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("echo 'shown*' > .gitignore; echo 2 > shown-folder/a"))
        assert (await session.rewind(1)).left == {}
    assert state_of(world.workspace) == before


async def test_the_rules_of_the_repository_above_hold(world):
    git(world.workspace, "init", "-q")
    world.write(".gitignore", "/app/out\n")
    world.write(".git/info/exclude", "*.tmp\n")
    folder = world.write("app/a", "").parent
    async with directed(world) as (agent, model):
        session = await agent.new_session(cwd=folder)
        await model.turn(session, bash("touch out b.tmp c"))
        assert (await session.rewind(1)).restored == [folder / "c"]


@pytest.mark.parametrize(
    ("init", "version"), [([], "2"), ([], "4"), (["--object-format=sha256"], "3")]
)
async def test_tracked_files_and_nested_repositories_are_ignored_as_git_does(world, init, version):
    top = world.workspace
    tracked = ["a.log", "dist/" + "long" * 40, "dist/more/b", "intended.log"]
    ignored = ["a.log.log", "dis", "dist/new", "nested/own"]
    world.write(".gitignore", "*.log\ndist/\ndis\n")
    for name in [*tracked, *ignored, "nested/c.log"]:
        world.write(name, "one")
    git(top, "init", "-q", *init), git(top, "add", "-f", *tracked[:3])
    git(top, "add", "-fN", tracked[3]), git(top, "update-index", "--index-version", version)
    git(top, "init", "-q", "nested"), world.write("nested/.git/info/exclude", "own\n")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash(f"rm nested/c.log {' '.join(tracked + ignored)}"))
        result = await session.rewind(1)
    assert result.restored == [top / name for name in [*tracked, "nested/c.log"]]
    assert sorted(left(result, world)) == ignored


async def test_an_ignored_file_that_a_command_made_and_an_edit_changed_goes(world):
    world.write(".gitignore", "local\n")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("echo one > local"), *edit("local", "one", "two"))
        await session.rewind(1)
    assert [*state_of(world.workspace)] == [".gitignore"]


async def test_in_the_users_home_only_what_file_tools_change_is_saved(world):
    (world.user_home / "diary").write_text("private")
    async with directed(world) as (agent, model):
        session = await agent.new_session(cwd=world.user_home)
        await model.turn(session, write("a", "x"), bash("touch b"))
        result = await session.rewind(1)
    assert (result.restored, [*result.left]) == ([world.user_home / "a"], [world.user_home])
    [store] = (each for each in (world.home / "snapshots").iterdir() if each.is_dir())
    assert b"private" not in git(store, "--git-dir=.", "cat-file", "--batch-all-objects", "--batch")


async def test_nods_own_home_inside_the_workspace_is_left_alone(world):
    async with directed(world, home=world.workspace / "data") as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("touch a"))
        result = await session.rewind(1)
    assert (result.restored, result.left) == ([world.workspace / "a"], {})


async def test_every_root_goes_back_and_nothing_outside(world):
    (more := world.root / "more").mkdir()
    (link := world.root / "link").symlink_to(more)
    outside = world.root / "outside"
    async with directed(world, directories=[link]) as (agent, model):
        session = await agent.new_session()
        await model.turn(
            session, write(link / "a", "x"), write(outside, "x"), bash("touch ../more/b")
        )
        result = await session.rewind(1)
    assert state_of(more) == {}
    assert (result.left, outside.read_text()) == ({outside: "outside the session's folders"}, "x")


@pytest.mark.parametrize("force", [False, True])
async def test_a_restore_writes_through_no_link(world, force):
    (outside := world.root / "outside").mkdir()
    for name in ("a", "b", "c"):
        (outside / name).write_text("canary")
    canaries = state_of(outside)
    for name in ("folder/a", "b", "c"):
        world.write(name, "old")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("rm folder/a; ln -sf ../outside/b b; ln -f ../outside/c c"))
        (world.workspace / "folder").rmdir()
        (world.workspace / "folder").symlink_to(outside)
        if force:
            assert [*left(await session.rewind(1, force=True), world)] == ["folder/a"]
            assert {state_of(world.workspace)[name][1] for name in "bc"} == {b"old"}
        else:
            with pytest.raises(nod.RewindRefused, match="folder/a"):
                await session.rewind(1)
    assert state_of(outside) == canaries


async def test_a_session_whose_folder_moved_restores_in_the_new_one(world):
    async with directed(world) as (agent, model):
        session = await agent.new_session(cwd=world.write("old/a", "one").parent)
        await model.turn(session, bash("rm a"))
        await session.close()
        moved = (world.workspace / "old").rename(world.workspace / "new")
        await (await agent.open_session(session.id, cwd=moved)).rewind(1)
    assert sorted(state_of(world.workspace)) == ["new", "new/a"]


async def test_the_changes_of_children_programs_and_hooks_go_back(world):
    hooks = {"turn/stopping": [{"command": "touch by-hook"}]}
    async with directed(world, settings={"hooks": hooks}) as (agent, model):
        session = await agent.new_session()
        await model.turn(session)
        assert (await session.rewind(1)).restored == [world.workspace / "by-hook"]
        program = call("run_code", code="await write(file_path='by-program', content='x')")
        await model.turn(
            session, call("subagent", prompt="Work"), bash("touch by-child"), "Ok", program
        )
        assert len((await session.rewind(2)).restored) == 3
    assert state_of(world.workspace) == {}


async def test_a_cancelled_turn_can_be_undone_but_not_while_it_runs(world):
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        model.steps = [bash("touch a; echo started; sleep 600")]
        async with session.stream("Go") as turn:
            async for event in turn:
                if isinstance(event, nod.CallOutput):
                    with pytest.raises(nod.SessionBusy):
                        await session.rewind(1)
                    break
        assert (await session.rewind(1)).restored == [world.workspace / "a"]


async def test_a_rewind_is_refused_while_a_job_runs(world):
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("sleep 600", run_in_background=True))
        with pytest.raises(nod.SessionBusy, match="job-1"):
            await session.rewind(1)
        await session.stop_job("job-1")
        await session.rewind(1)
        await model.turn(session, bash("sleep 600", run_in_background=True))
        assert [job.id for job in session.jobs] == ["job-1", "job-2"]


async def test_with_snapshots_off_only_the_conversation_can_go_back(world):
    async with directed(world, settings={"snapshots": False}) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, write("a", "x"), bash("touch b"))
        with pytest.raises(nod.RewindRefused, match=r"no snapshot of turn 1.*--conversation"):
            await session.rewind(1)
        assert await session.diff() == "# Turn 1 has no snapshot.\n"
        await session.rewind(1, files=False)
        assert session.turns == []
    assert sorted(state_of(world.workspace)) == ["a", "b"]
    assert not (world.home / "snapshots").exists()


async def test_a_snapshot_that_fails_is_a_warning_and_the_work_goes_on(world):
    world.settings()
    (world.home / "snapshots").write_text("in the way")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, write("a", "x"), bash("touch b"))
        [notice] = (each.data for each in session.entries if each.kind == "session/notice")
        assert "cannot be undone" in notice.title
        with pytest.raises(nod.RewindRefused, match="no snapshot"):
            await session.rewind(1)
    assert sorted(state_of(world.workspace)) == ["a", "b"]


async def test_a_damaged_object_refuses_the_rewind_whole(world):
    world.write("a", "old a"), world.write("b", "old b")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("rm a b"))
        id_ = subprocess.check_output(["git", "hash-object", "--stdin"], input="old b", text=True)
        [path] = world.home.glob(f"snapshots/*/objects/{id_[:2]}/{id_[2:40]}")
        path.write_bytes(path.read_bytes()[:-3])
        with pytest.raises(nod.RewindRefused, match="damaged"):
            await session.rewind(1)
    assert state_of(world.workspace) == {}


async def test_a_cached_scan_sees_every_kind_of_change(world):
    for name in ("deep/er/same-size", "deep/er/mode", "deep/gone", "still/a"):
        world.write(name, "one")
    before = state_of(world.workspace)
    time.sleep(0.1)  # Or the cache would not trust these files.
    command = "f=deep/er/same-size; cp -p $f t; printf two 1<> $f; touch -r t $f; rm t"
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        for each in (command, "chmod 600 deep/er/mode", "chmod 700 deep/er", "rm deep/gone"):
            await model.turn(session, bash(each))
        assert [turn.changed_files for turn in session.turns] == [1, 1, 0, 1]
        await session.rewind(1)
    assert state_of(world.workspace) == before


@pytest.mark.parametrize("is_disk_full", [False, True])
async def test_one_scan_adds_only_so_much(world, monkeypatch, is_disk_full):
    if is_disk_full:
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10_000))
    else:
        monkeypatch.setattr(scan, "MAX_NEW_BYTES", 5000)
    for name in "abcd":
        world.write(name, name)
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("rm a d"))
        result = await session.rewind(1)
    assert (result.restored, [*left(result, world)]) == ([world.workspace / "a"], ["d"])
