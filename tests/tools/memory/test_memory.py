import sqlite3
from contextlib import closing

import anyio
import pytest

from nod.record import file_database
from nod.record.file_database import FileDatabase
from nod.record.owners import PERSONAL
from nod.tools.memory.prompt import MAX_SECTION_BYTES
from nod.tools.memory.store import SavedMemories
from tests.support.calling import results_of, texts_of
from tests.support.client import choose
from tests.support.world import call


def sections(world, session):
    return [
        opening["sections"].get("memory") for opening in world.record(session, "request/opening")
    ]


def test_memories_are_saved_found_changed_and_deleted(world):
    texts = texts_of(
        world,
        call("memory_save", content="The café is in 東京"),
        call("memory_save", content="Prefers tabs\n- always", scope="user"),
        call("memory_save", content=" The café is in 東京 "),
        call("memory_list", query="CAFE 京"),
        call("memory_update", id="memory-1", content="It moved"),
        call("memory_list"),
        call("memory_delete", id="memory-2"),
        call("memory_save", content="'; DROP TABLE memories; --"),
        call("memory_list", query="%"),
    )

    assert texts[0] == texts[2] == "Saved as memory-1 (workspace)."
    assert texts[3] == "- memory-1 (workspace): The café is in 東京"
    assert (
        texts[5] == "- memory-2 (user): Prefers tabs\n  - always\n- memory-1 (workspace): It moved"
    )
    assert texts[7:] == ["Saved as memory-3 (workspace).", "No memories were found."]


def test_another_workspace_has_only_the_users_memories(world):
    texts_of(
        world,
        call("memory_save", content="Ours"),
        call("memory_save", content="Mine", scope="user"),
    )

    listed, deleted = results_of(
        world, call("memory_list"), call("memory_delete", id="memory-1"), cwd=world.root
    )

    assert listed["text"] == "- memory-2 (user): Mine"
    assert "no memory 'memory-1' here" in deleted["text"]
    [section] = sections(world, world.clients[1].session)
    assert section.splitlines()[1:] == ["- memory-2 (user): Mine"]


def test_only_changes_to_the_users_memories_need_permission(world):
    texts_of(world, call("memory_save", content="Mine", scope="user"))
    world.script(
        call("memory_save", content="More", scope="user"),
        call("memory_update", id="memory-1", content="Changed"),
        call("memory_delete", id="memory-1"),
        call("memory_save", content="Ours"),
        call("memory_update", id="memory-2", content="Changed"),
        call("memory_delete", id="memory-2"),
        call("memory_list"),
        "Done.",
    )
    client = world.session()
    client.handlers["session/request_permission"] = choose("reject")
    client.prompt()

    results = world.results(client.session)
    assert [each.get("code") for each in results] == ["USER_REJECTED"] * 3 + [None] * 4
    assert results[-1]["text"] == "- memory-1 (user): Mine"


@pytest.mark.parametrize("had_one", [False, True])
def test_a_sessions_opening_never_changes_with_the_memories(world, had_one):
    if had_one:
        texts_of(world, call("memory_save", content="Old"))
    world.script(call("memory_save", content="New"), "One.", "Two.", "Three.")
    client = world.session()
    client.prompt()
    client.prompt()
    client.close()
    again = world.connect()
    again.load(client.session)
    again.prompt()

    [section] = sections(world, client.session)
    assert section.endswith("Old") if had_one else section is None


async def test_the_newest_memories_that_fit_the_budget_are_recalled(world):
    saves = [call("memory_save", content=f"{number} " + "é" * 900) for number in range(10)]
    async with world.agent(saves, "Done.") as agent:
        await (await agent.new_session()).prompt("go")
    async with world.agent("Hi") as agent:
        result = await (await agent.new_session()).prompt("go")

    [section] = sections(world, result.session_id)
    _, *memories, rest = section.splitlines()
    assert len(section.encode()) <= MAX_SECTION_BYTES
    assert [line.split()[3] for line in memories] == ["9", "8", "7", "6"]
    assert rest.startswith("6 more")


def test_bad_arguments_say_what_is_wrong_and_create_nothing(world):
    cases = [
        (call("memory_save", content=""), "INVALID_ARGS"),
        (call("memory_save", content="x" * 2001), "INVALID_ARGS"),
        (call("memory_save", content="x", scope="team"), "INVALID_ARGS"),
        (call("memory_save", content=" \n"), "blank"),
        (call("memory_list", query=3), "INVALID_ARGS"),
        (call("memory_list"), "No memories"),
        (call("memory_update", id="memory-1", content="x"), "memory_list"),
        (call("memory_delete", id="9" * 40), "memory_list"),
    ]

    results = results_of(world, *(each for each, _ in cases))

    for result, (_, words) in zip(results, cases, strict=True):
        assert words in result["text"]
    assert list(world.home.glob("saved*")) == []


async def test_the_file_and_its_journal_are_private(tmp_path):
    def modes(db):
        db.execute("INSERT INTO memories (content) VALUES ('x')")
        return {path.name: path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")}

    found = await FileDatabase(tmp_path / "a?b#é").change(modes, create=True)

    assert found == {"a?b#é": 0o700, "saved.sqlite": 0o600, "saved.sqlite-journal": 0o600}


@pytest.mark.parametrize(("is_newer", "words"), [(True, "Update nod"), (False, "not a database")])
def test_a_file_that_cannot_be_read_is_refused_and_left_alone(world, is_newer, words):
    world.home.mkdir()
    path = world.home / "saved.sqlite"
    if is_newer:
        with closing(sqlite3.connect(path)) as db:
            db.executescript("CREATE TABLE memories (other); PRAGMA user_version = 99")
    else:
        path.write_bytes(b"nonsense" * 100)
    before = path.read_bytes()

    results = results_of(
        world,
        call("memory_save", content="x"),
        call("memory_list"),
        call("scheduled_task_create", prompt="x", every_seconds=60),
    )
    runner = world.run("schedule", "run", "--once")

    assert all(words in result["text"] for result in results)
    assert words in world.record(world.clients[0].session, "session/notice")[0]["detail"]
    assert (runner.returncode, words in runner.stderr) == (1, True)
    assert "Traceback" not in runner.stderr
    assert path.read_bytes() == before


def test_a_grant_covers_only_the_memory_that_was_shown(world):
    first, other = (call("memory_save", content=each, scope="user") for each in "ab")
    world.script(first, first, other, "done")
    client = world.session()
    client.handlers["session/request_permission"] = choose("allow_always")
    client.prompt()
    decisions = world.record(client.session, "permission/decision")
    assert [each["by"] for each in decisions] == ["user", "grant", "user"]


async def test_sessions_of_one_process_do_not_fight_for_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(file_database, "_LOCK_TIMEOUT_SECONDS", 0)

    def memories():
        return SavedMemories(FileDatabase(tmp_path), PERSONAL, tmp_path)

    async with anyio.create_task_group() as saving:
        for number in range(40):
            saving.start_soon(memories().save, f"Fact {number}", "user")
    assert len(await memories().search()) == 40
