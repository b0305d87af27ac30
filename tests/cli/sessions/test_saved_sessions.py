"""Going on with a saved session, deleting one, and what the doctor says of them."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.support.calling import texts_of
from tests.support.client import NOD, PATIENCE
from tests.support.homes import contents, files_with
from tests.support.records import save
from tests.support.world import call


def ask(world, *args, **options):
    done = world.run("ask", "--json", *args, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def folder_named(world, name):
    (folder := world.root / os.fsdecode(name)).mkdir()
    return folder


def test_a_renamed_folders_session_names_here_and_then_belongs_to_the_new_folder(world):
    world.script("One.", call("read", file_path="a.txt"), "Two.", "Three.", "Four.")
    world.write("a.txt", "walrus")
    id_ = ask(world, "first")["session_id"]
    world.workspace = world.workspace.rename(world.root / "renamed")

    refused = world.run("ask", "--resume", id_, "second")
    assert (refused.returncode, f"nod --resume {id_[:8]} --here" in refused.stderr) == (1, True)

    assert ask(world, "--resume", id_, "--here", "second")["text"] == "Two."
    assert "walrus" in world.results(id_)[0]["text"]
    assert ask(world, "--continue", "third")["text"] == "Three."
    assert ask(world, "--resume", id_, "fourth", cwd=world.root)["text"] == "Four."
    assert not (world.root / "my prøject").exists()


def test_here_brings_the_folders_memories_along(world):
    world.script(call("memory_save", content="Tabs, never spaces."), "One.", "Two.", "Three.")
    ids = [ask(world, "first")["session_id"] for _ in range(2)]
    world.workspace = world.workspace.rename(world.root / "renamed")
    for id_ in ids:
        ask(world, "--resume", id_, "--here", "second")
    world.script(call("memory_list"), "done")
    [listed] = world.results(ask(world, "what do you know?")["session_id"])
    assert listed["text"].count("Tabs, never spaces.") == 1


def test_folders_whose_names_are_not_utf8_each_continue_their_own_session(world):
    world.script("One.", "Two.", "Three.")
    folders = [folder_named(world, name) for name in (b"caf\xe9", b"caf\xe8")]
    ids = [ask(world, "first", cwd=folder)["session_id"] for folder in folders]

    assert [ask(world, "--continue", "next", cwd=each)["session_id"] for each in folders] == ids
    assert ask(world, "--resume", ids[0], "from elsewhere")["text"] == "Three."
    assert world.record(ids[0], "session/folder") == []


def test_such_a_folders_session_continues_when_its_record_has_lost_the_bytes(world):
    world.script("One.")
    save(world, "old", ("session/title", {"title": "Old"}), cwd=world.root / "caf\ufffd")
    folder = folder_named(world, b"caf\xe9")
    assert ask(world, "--continue", "next", cwd=folder)["session_id"] == "old"


def test_continue_does_not_pass_over_a_damaged_latest_session(world):
    world.script("One.", "Two.")
    older, latest = (ask(world, "first")["session_id"] for _ in range(2))
    with world.record_path(latest).open("ab") as record:
        record.write(b"damage\n")

    refused = world.run("ask", "--continue", "next")

    assert (refused.returncode, latest in refused.stderr) == (1, True)
    ask(world, "--resume", older, "next")
    assert ask(world, "--continue", "--model", world.script(*"abc"), "next")["session_id"] == older


def test_all_that_was_typed_in_a_deleted_session_leaves_the_history(world, terminal):
    world.script("Answered.")
    for word in ("narwhal", "walrus"):
        screen = terminal().see("/help lists")
        screen.type(f"{word} never sent")
        screen.see("never sent").type("\x03")
        screen.until(lambda screen=screen: "never sent" not in screen.text)
        screen.enter(f"{word} sent")
        screen.see("Answered.").enter("/quit")
        assert screen.end() == 0
    assert (world.home / "history").read_text().count("walrus") == 2
    [id_] = [name[:8] for name in files_with(world.home / "sessions", "walrus")]

    assert world.run("sessions", "delete", id_).returncode == 0

    assert files_with(world.home, "walrus") == []
    screen = terminal().see("/help lists")
    screen.type("\x1b[A" * 2)
    screen.see("narwhal sent")


def test_the_doctor_names_the_one_damaged_record(world):
    world.script("Hi")
    save(world, "sound", "walrus", ("hotel/booking", {"room": 12}))
    assert world.run("doctor").returncode == 0
    path = save(world, "broken", "walrus", "narwhal")
    path.write_bytes(path.read_bytes().replace(b'"walrus"', b'"walrus'))
    before = contents(world.home)

    done = world.run("doctor")

    assert (done.returncode, f"{path}: line 2" in done.stdout) == (1, True)
    assert "sound" not in done.stdout
    assert contents(world.home) == before


def overwrite(path):
    path.write_bytes(b"nonsense" * 100)


def damage_one_page(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * 4096 + content[8192:])


def damage_one_task(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE tasks SET task = '{'")


@pytest.mark.parametrize(
    ("harm", "name"),
    [
        (overwrite, "saved.sqlite"),
        (damage_one_page, "saved.sqlite"),
        (damage_one_task, "schedule-1"),
    ],
)
def test_the_doctor_names_damaged_memories_and_tasks(world, harm, name):
    texts_of(world, call("scheduled_task_create", prompt="Tidy up", cron="@daily"))
    harm(world.home / "saved.sqlite")

    done = world.run("doctor")

    assert (done.returncode, name in done.stdout, done.stderr) == (1, True, "")


def test_a_read_only_home_is_called_that_and_can_still_be_read(world):
    world.script("One.", "Two.")
    id_ = ask(world, "walrus")["session_id"]
    mounting = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
    read_only = ["unshare", "--mount", "--map-root-user", "sh", "-c", mounting, world.home]
    if not shutil.which("unshare") or subprocess.run([*read_only, "true"]).returncode:
        pytest.skip("A private mount namespace is needed.")

    def run(*args):
        options = {"cwd": world.workspace, "env": world.env, "timeout": PATIENCE, "input": ""}
        return subprocess.run([*read_only, *NOD, *args], capture_output=True, text=True, **options)

    changes = ["ask", "hi"], ["ask", "-c", "hi"], ["sessions", "delete", id_], ["schedule", "run"]
    for args in changes:
        done = run(*args)
        assert (done.returncode, "read-only" in done.stderr.lower()) == (1, True), done.stderr
        assert "space" not in done.stderr
        assert "Traceback" not in done.stderr
    assert "walrus" in run("sessions", "search", "walrus").stdout
    assert "not a folder that nod can write in" in run("doctor").stdout
