"""A deleted session's words are in no file of the home. Each test searches all their bytes."""

import random
import sqlite3
from contextlib import closing

import pytest

import nod
from nod.record.index import tables
from nod.record.prompt_history import add_to_history
from tests.support.homes import contents, files_with
from tests.support.models import in_order
from tests.support.records import lines, save
from tests.support.world import call

# FTS5 stores a word without the start that its neighbour shares, so the search is for its end.
WORD, END = "zqxwalrusvjkplm", "walrusvjkplm"


async def allow(request):
    return nod.Approval(decision="allow")


def test_words_leave_the_record_the_children_the_outputs_and_the_index(world):
    world.script("Kept.")
    assert world.run("ask", "A narwhal").returncode == 0
    loud = call("bash", command=f"yes {WORD} | head -c 200000")
    child = call("subagent", description="Help", prompt=f"{WORD} child")
    world.script(loud, child, WORD, children={f"{WORD} child": [loud, WORD]})
    client = world.session()
    client.prompt(f"A {WORD}")
    client.close()
    with world.record_path(client.session).open("a") as record:
        record.write(f'{{"torn": "{WORD}')
    (client := world.connect()).load(id_ := world.clients[0].session)
    assert id_[:8] in world.run("sessions", "search", WORD).stdout
    suffixes = {name.rpartition(".")[2] for name in files_with(world.home, END)}
    assert suffixes == {"jsonl", "torn", "txt", "sqlite"}

    client.call("session/delete", sessionId=id_)

    assert files_with(world.home, END) == []
    assert "A narwhal" in world.run("sessions", "search", "narwhal").stdout


@pytest.mark.parametrize("seed", range(4))
async def test_words_leave_an_index_of_any_history(world, seed):
    draw, saved = random.Random(seed), {}

    def sentences(number):
        words = lambda: (f"{draw.getrandbits(24):x}only{number}in" for _ in range(20))  # noqa: E731
        return [" ".join(words()) for _ in range(draw.choice([1, 10, 200]))]

    async with world.agent() as agent:
        for number in range(16):
            saved[number] = save(world, f"s{number}", *sentences(number))
            grown = draw.choice(list(saved))
            first = saved[grown].read_bytes().count(b"\n")
            with saved[grown].open("ab") as record:
                record.write(lines(sentences(grown), first))
            await agent.list_sessions()
            if number % 3 == 2:
                del saved[gone := draw.choice(list(saved))]
                assert "index.sqlite" in files_with(world.home, f"only{gone}in")
                await agent.delete_session(f"s{gone}")
                assert files_with(world.home, f"only{gone}in") == []
        assert len((await agent.list_sessions()).sessions) == len(saved)


async def test_words_leave_an_index_that_another_process_has_locked(world, monkeypatch):
    monkeypatch.setattr(tables, "_LOCK_TIMEOUT_SECONDS", 0.01)
    save(world, "a", WORD)
    async with world.agent() as agent:
        await agent.list_sessions()
        with closing(sqlite3.connect(world.home / "index.sqlite")) as db:
            db.execute("BEGIN EXCLUSIVE")
            await agent.delete_session("a")
    assert files_with(world.home, END) == []


async def test_a_record_that_cannot_be_opened_takes_its_children_along(world):
    started = "child/start", {"session_id": "child", "call_id": "call", "name": "Child"}
    parent = save(world, "parent", WORD, started)
    child = save(world, "child", WORD, parent="parent")
    async with world.agent() as agent:
        await agent.list_sessions()
        for path in (parent, child):
            path.write_bytes(path.read_bytes() + b"damage\n")
        await agent.delete_session("parent")
    assert files_with(world.home, END) == []


async def test_a_child_that_is_deleted_alone_takes_its_outputs_along(world):
    save(world, "parent")
    save(world, "child", parent="parent")
    (folder := world.home / "outputs/parent/child").mkdir(parents=True)
    (folder / "result-1.txt").write_text(WORD)
    (folder.parent / "result-1.txt").write_text("narwhal")
    async with world.agent() as agent:
        await agent.delete_session("child")
    assert (files_with(world.home, END), files_with(world.home, "narwhal")) == (
        [],
        ["result-1.txt"],
    )


async def test_a_session_of_nobodys_takes_its_memories_and_tasks_along(world):
    def saving(text):
        task = call("scheduled_task_create", prompt=text, cron="@yearly")
        return call("memory_save", content=text), task, "ok"

    steps = *saving(WORD), *saving("narwhal")
    async with world.agent(model=in_order(*steps), personal=False, on_permission=allow) as agent:
        await (session := await agent.new_session()).prompt("go")
        await (await agent.new_session()).prompt("go")
        assert "saved.sqlite" in files_with(world.home, END)
        await agent.delete_session(session.id)
    assert files_with(world.home, END) == []
    assert "narwhal" in world.run("schedule", "list", "--all").stdout


async def test_history_items_that_name_no_session_go_by_their_text(world):
    save(world, "a", f"A {WORD}\n# on two lines")
    history = world.home / "history"
    kept = "\n# 2026-01-01 10:00:00.000001\n+narwhal\n"
    history.write_text(f"\n# 2026-01-01 09:00:00.000001\n+A {WORD}\n+# on two lines \n{kept}")
    add_to_history(history, "b", "penguin")
    async with world.agent() as agent:
        await agent.delete_session("a")
    assert history.read_text() == f"{kept}\n# b\n+penguin\n"
    assert history.stat().st_mode & 0o777 == 0o600


async def test_a_session_that_is_open_elsewhere_loses_nothing(world):
    save(world, "parent", WORD)
    save(world, "child", WORD, parent="parent")
    async with world.agent() as holder, world.agent() as other:
        await holder.open_session("parent")
        before = contents(world.home / "sessions")
        with pytest.raises(nod.SessionBusy):
            await other.delete_session("parent")
        assert contents(world.home / "sessions") == before
