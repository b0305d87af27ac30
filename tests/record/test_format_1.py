"""A home that format 1 wrote opens whole. The fixture is never changed or made again.

Its session has a finished turn, a summary, a child, and a turn that was killed in mid-write.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import nod
from nod.config.credentials import CredentialFile
from tests.support.calling import texts_of
from tests.support.homes import files_with
from tests.support.model_server import ModelServer
from tests.support.models import in_order
from tests.support.world import call

FIXTURE = Path(__file__).parents[1] / "fixtures/home-format-1"
ROOT, SHOP = "8d2c2d588f3a4aaba1a0211144325ac1", "/srv/sample/shop"


@pytest.fixture(autouse=True)
def old_home(world):
    shutil.copytree(FIXTURE, world.home)


def test_the_session_replays_and_goes_on_with_its_state(world):
    looks = [
        call("get_goal"),
        call("team_task_list"),
        call("memory_list"),
        call("read", file_path=".env"),
    ]
    with ModelServer(looks, "Still here.").serving(world) as server:
        client = world.connect("acp", "--model", "test-model")
        [listed] = client.call("session/list", cwd="/srv/sample/shop")["sessions"]
        client.load(listed["sessionId"])
        assert (listed["title"], client.text()) == ("Raise the tax", "The tax is now 20.")
        assert client.text("user_message_chunk") == "Raise the taxShip it"
        assert client.updates("plan")[0]["entries"][0]["content"] == "Raise the tax"
        failed = [
            each["rawOutput"]["code"] for each in client.calls() if each["status"] != "completed"
        ]
        assert (len(client.calls()), failed) == (13, ["UNKNOWN_TOOL", "TOOL_OUTCOME_UNKNOWN"])
        assert client.prompt() == "end_turn"

    assert "(A scripted summary.)" in server.requests[0].body["messages"][1]["content"]
    goal, tasks, memories, denied = (
        each["content"] for each in server.requests[1].body["messages"][-4:]
    )
    assert goal.startswith("Goal (paused, round 1 of 20): Ship it")
    assert tasks == "task-1 (pending, revision 1): Update the docs"
    assert "The tax is 20 per cent." in memories
    assert denied.startswith("PERMISSION_DENIED")


def test_the_schedule_and_the_credentials_are_read(world):
    assert "Check the tax rate" in world.run("schedule", "list").stdout
    assert CredentialFile(world.home).read()["anthropic"].key == "sample-key-not-real"


def rows(path, table, columns):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        return db.execute(f"SELECT {columns} FROM {table}").fetchall()


def test_the_saved_file_is_migrated_with_every_row_and_gives_no_id_twice(world):
    task = call("scheduled_task_create", prompt="New", cron="@daily")
    saving, creating = texts_of(world, call("memory_save", content="New"), task)

    assert ("memory-2" in saving, "schedule-2" in creating) == (True, True)
    tables = {"memories": "number, workspace, content", "tasks": "number, task, authority"}
    for table, columns in tables.items():
        old = rows(FIXTURE / "saved.sqlite", table, f"{columns}, 'personal'")
        assert rows(world.home / "saved.sqlite", table, f"{columns}, owner")[:1] == old


async def test_an_index_of_that_format_is_made_anew_with_owners(world):
    with closing(sqlite3.connect(world.home / "index.sqlite")) as db:
        db.executescript(
            """CREATE TABLE sessions (
                number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, cwd TEXT, workspace TEXT,
                parent TEXT, title TEXT, directories TEXT DEFAULT '[]', updated TEXT, stamp INTEGER,
                next_seq INTEGER, last_line INTEGER, size INTEGER, checksum INTEGER
            );
            CREATE VIRTUAL TABLE entries USING fts5 (said, noted, kind UNINDEXED);
            INSERT INTO entries VALUES ('deletedlongago', '', 'user/message');
            PRAGMA user_version = 1"""
        )
    async with world.agent() as agent:
        assert [each.id for each in (await agent.list_sessions(cwd=SHOP)).sessions] == [ROOT]
    assert rows(world.home / "index.sqlite", "sessions", "owner") == [("unrecorded",)] * 2
    assert files_with(world.home, "deletedlongago") == []


async def test_a_program_opens_the_session_by_its_id_and_gets_nothing_else(world):
    looks = [call("memory_list"), call("session_search", query="files")]
    async with world.agent(model=in_order(looks, "Still here."), personal=False) as agent:
        assert (await agent.list_sessions(cwd=SHOP)).sessions == []
        with pytest.raises(nod.SessionNotFound):
            await agent.for_user("alice").open_session(ROOT, cwd=world.workspace)
        session = await agent.open_session(ROOT, cwd=world.workspace)
        assert (await session.prompt("Go on")).text == "Still here."
    assert "No memories were found." in [each["text"] for each in world.results(ROOT)[-2:]]


def test_the_terminal_shows_and_resumes_the_session(world):
    assert "The tax is now 20." in world.run("sessions", "show", ROOT[:8]).stdout
    with ModelServer("Still here.").serving(world):
        done = world.run("ask", "--model", "test-model", "--resume", ROOT[:8], "--here", "Go on")
    assert done.stdout == "Still here.\n"
    assert "Raise the tax" in world.run("sessions", "search", "tax").stdout
