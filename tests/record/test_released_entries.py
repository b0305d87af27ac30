"""Entries behind a summary leave memory, and come back whole from the store when asked for."""

import ast
import copy
import gc
import os
import random
import shutil
import subprocess
import sys
import threading
import weakref
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest

import nod
from nod.cli.chat.status_line import status_lines
from nod.permissions.review import MAX_USER_CHARACTERS, _within_budget
from nod.record import Codec, Conversation
from nod.record.rewinds import without_rewound
from nod.record.state import UserWords
from nod.runtime.own_folds import OWN_FOLDS
from nod_protocol.record import AssistantMessage, ToolResult
from tests.support.models import FunctionModel, facts, text_of
from tests.support.stores import WatchedStore, full_disk
from tests.support.workspaces import allow
from tests.support.world import call
from tests.tools.teams.test_team import mail, spawn

pytestmark = pytest.mark.anyio

SETTINGS = {"limits": {"window": 40_000}, "permission_mode": "ask"}
TURNS = 24


class Store(WatchedStore):
    """Counts the reads that are made on the event loop."""

    reads_on_loop = 0

    def read_slice(self, *arguments):
        self.reads_on_loop += threading.current_thread() is threading.main_thread()
        return self._proxy.read_slice(*arguments)

    def entries(self, session):
        return Codec().decode(self.read(session.id), session.id)[0]


class Talker(FunctionModel):
    """Makes the calls that are `due`, and else replies with 20,000 characters."""

    def __init__(self):
        super().__init__(self.answer, remembers=False)
        self.due, self.sent = [], []

    def answer(self, request):
        if request.purpose != "step":
            return "SUMMARY"
        self.sent.append([text_of(each) for each in request.messages])
        return self.due.pop(0) if self.due else f"{len(request.messages)} " + "word " * 4000


@asynccontextmanager
async def long_session(world, store=None, **options):
    model = Talker()
    options |= {"model": model, "store": store, "settings": SETTINGS, "on_permission": allow}
    async with world.agent(**options) as agent:
        session = await agent.new_session()
        await talk(session, range(1, TURNS + 1))
        yield agent, session, model


async def talk(session, turns):
    for number in turns:
        await session.prompt(f"prompt {number}")


async def reopened(agent, session):
    await session.close()
    return await agent.open_session(session.id)


async def test_what_a_summary_hides_is_freed_and_reads_back_whole(world):
    async with world.agent(model=Talker(), settings=SETTINGS) as agent:
        session, seen, replies = await agent.new_session(), [], []
        for number in range(TURNS):
            await session.prompt(f"prompt {number}")
            new = session.entries[len(seen) :]
            seen += copy.deepcopy(new)
            replies += [weakref.ref(it.data) for it in new if isinstance(it.data, AssistantMessage)]
        gc.collect()
        assert [each() for each in replies[: TURNS // 2]] == [None] * (TURNS // 2)
        assert list(session.entries) == seen
        session = await reopened(agent, session)
        assert session.entries.first_held > len(seen) // 2
    entries = session.entries  # The agent has closed.
    assert (entries, list(reversed(entries))) == (tuple(seen), seen[::-1])
    assert copy.deepcopy(entries) == tuple(seen)
    for at in (0, 17, -1, slice(3, -3), slice(None, None, 7), slice(90, 2, -5), slice(9, 3)):
        assert entries[at] == tuple(seen)[at]
    with pytest.raises(IndexError):
        entries[len(seen)]


@pytest.mark.parametrize("store", [None, nod.MemoryStore()], ids=["files", "memory"])
async def test_they_outlast_the_agent_the_session_and_its_home(world, store):
    world.home.mkdir()
    async with long_session(world, store) as (agent, session, _):
        whole, late = tuple(session.entries), session.subscribe()
        again = await reopened(agent, session)
        await agent.delete_session(session.id)
    shutil.rmtree(world.home)
    assert min(session.entries.first_held, again.entries.first_held) > 0
    assert session.entries == again.entries[: len(whole)] == whole
    assert tuple([each async for each in late]) == whole
    assert len(again.turns) == TURNS


async def test_they_are_read_while_the_file_is_gone_and_after_it_is_saved_again(world):
    async with long_session(world) as (_, session, _):
        whole, path = tuple(session.entries), world.record_path(session.id)
        path.unlink()
        assert session.entries == whole
        await talk(session, range(TURNS // 2))
        assert session.entries.first_held > len(whole)
        assert list(session.entries) == Codec().decode(path.read_bytes(), path)[0]


async def test_the_file_is_closed_once_nobody_can_read_them(world):
    def is_open():
        paths = (f"/dev/fd/{each}" for each in os.listdir("/dev/fd"))
        return any(os.path.exists(each) and os.path.samefile(each, path) for each in paths)

    async def entries_of_a_closed_session():
        async with long_session(world) as (_, session, _):
            return session.entries, world.record_path(session.id)

    entries, path = await entries_of_a_closed_session()
    gc.collect()
    assert is_open()
    del entries
    gc.collect()
    assert not is_open()


async def test_postgres_gives_them_back_until_the_session_is_deleted(world, postgres_url):
    with nod.PostgresStore(postgres_url) as store:
        async with long_session(world, store) as (agent, session, _):
            for each in (session, await reopened(agent, session)):
                assert each.entries.first_held > 0
                assert list(each.entries) == Codec().decode(store.read(each.id), each.id)[0]
        store.close()
        assert list(session.entries) == Codec().decode(store.read(session.id), session.id)[0]
        async with world.agent(store=store) as agent:
            await agent.delete_session(session.id)
        with pytest.raises(nod.SessionNotFound):
            list(session.entries)


async def test_a_store_that_reads_no_slices_has_every_entry_held(world):
    class PlainStore:
        def __init__(self, inner):
            for name in ("create", "open", "read", "delete", "ids"):
                setattr(self, name, getattr(inner, name))

    async with long_session(world, PlainStore(store := Store())) as (agent, session, _):
        for each in (session, await reopened(agent, session)):
            assert (each.entries.first_held, list(each.entries)) == (0, store.entries(session))


@pytest.mark.parametrize("is_reopened", [False, True])
async def test_nothing_that_nod_does_reads_the_store_on_the_event_loop(world, is_reopened):
    world.write("a", "text")
    async with long_session(world, store := Store()) as (agent, session, model):
        session = await reopened(agent, session) if is_reopened else session
        model.due = [
            call("read", file_path="a"),
            call("write", file_path="a", content="new"),
            call("get_goal"),
            call("team_task_list"),
            call("session_event_read", seq=8),
            call("subagent_fork", prompt="Say a word."),
        ]
        result = await session.prompt("use tools")
        assert [each.code for each in result.calls] == [None] * 6
        assert '"seq":8,' in result.calls[4].text
        sent = await session.send("keyed", key="k")
        await sent.turn.result()
        assert (await session.send("keyed", key="k")).seq == session.sent_seq("k") == sent.seq
        assert (session.cost, session.effort, session.usage.input_tokens) == (None, None, 0)
        assert "+new" in await session.diff()
        assert "Turn 1: prompt 1" in await session.commands["rewind"].run("")
        assert not await session.discard_if_unused()
        history = [each async for each in session.history() if isinstance(each, nod.Entry)]
        assert history == store.entries(session)
        await (await session.fork()).prompt("in the fork")
        for command, argument in [("rewind", "3"), ("redo", ""), ("undo", "")]:
            await session.commands[command].run(argument)
            assert session.mode == "ask"
        await session.prompt("again")
        assert store.reads_on_loop == 0
        assert session.entries[0].kind == "session/start"
        assert store.reads_on_loop == 1


async def test_a_late_subscriber_gets_every_entry_once(world):
    async with long_session(world, store := Store()) as (_, session, _):
        whole, from_the_middle = session.subscribe(), session.subscribe(after=20)
        await talk(session, range(TURNS // 2))
        await session.close()
        for subscription, first in [(whole, 0), (from_the_middle, 21)]:
            got = [each async for each in subscription if isinstance(each, nod.Entry)]
            assert got == store.entries(session)[first:]
        assert store.reads_on_loop == 0


async def test_a_slow_watcher_hears_every_entry_and_folds_them_all(world):
    class Kinds(Counter):
        def apply(self, entry):
            self[entry.kind] += 1

    class Slow(nod.Watcher):
        async def on_entry(self, entry, session):
            await may_listen.wait()
            heard.append(entry)
            contexts.append(session)

    heard, contexts, may_listen = [], [], anyio.Event()
    async with long_session(world, store := Store(), watchers=[Slow()]) as (_, session, _):
        may_listen.set()
        await talk(session, [0])
        assert store.reads_on_loop == 0
        assert contexts[0].fold(Kinds)["turn/end"] == TURNS + 1
        store.reads_on_loop = 0
        await talk(session, range(TURNS))
        assert contexts[0].fold(Kinds) == Counter(each.kind for each in store.entries(session))
        assert store.reads_on_loop == 0
    assert heard == store.entries(session)


@pytest.mark.parametrize("is_reopened", [False, True])
@pytest.mark.parametrize("turn", [2, 13, TURNS])
async def test_a_rewind_across_summaries_gives_the_request_of_that_time(world, turn, is_reopened):
    async with long_session(world, store := Store()) as (agent, session, model):
        assert (await session.rewind(turn)).prompt == f"prompt {turn}"
        session = await reopened(agent, session) if is_reopened else session
        await talk(session, range(turn, TURNS + 1))
        assert model.sent[TURNS:] == model.sent[turn - 1 : TURNS]
        assert store.reads_on_loop == 0
        assert [each.prompt for each in session.turns] == [f"prompt {n + 1}" for n in range(TURNS)]


async def test_the_status_line_says_how_full_after_a_rewind_across_summaries(world):
    async with long_session(world) as (_, session, model):
        for tokens in (4000, 8000):
            model.due = [{"text": "Counted", "usage": {"input_tokens": tokens}}]
            await session.prompt("count")
        await talk(session, range(TURNS // 2))
        assert "20% full" in status_lines(session, 200)[0]
        await session.rewind(TURNS + 2)
        assert "10% full" in status_lines(session, 200)[0]


async def test_waking_a_teammate_reads_no_earlier_entries_unless_there_was_a_rewind(world):
    async with long_session(world, store := Store()) as (_, session, model):
        model.due = [spawn("ann")]
        await session.prompt("hire")
        await talk(session, range(TURNS // 2))
        reads = []
        store.before = lambda *it: it[:2] == ("read_slice", session.id) and reads.append(it[2:])
        assert session.entries[0].kind == "session/start"
        first_page, reads[:] = min(reads), []
        model.due = [mail("ann", "Wake up")]
        result = await session.prompt("wake")
        assert [each.code for each in result.calls] == [None]
        assert first_page not in reads
        await session.rewind(session.turns[-1].number)
        model.due, model.sent = [mail("ann", "Again")], []
        await session.prompt("wake again")
        [told] = [each for each in model.sent if each[0] == "Hello ann"]
        assert told[2:] == ["[From lead] Again"]


def test_the_first_release_imports_nothing_on_the_event_loop(world):
    program = """
import sys, threading, anyio, nod
from nod.testing import ScriptedModel

def tell(event, arguments):
    if event == "import" and arguments[0] == "nod.runtime.own_folds":
        print(threading.current_thread() is threading.main_thread())

async def main():
    model = ScriptedModel([{"text": "word " * 8000}] * 9)
    async with nod.Agent(model=model, home=None) as agent:
        session = await agent.new_session()
        for prompt in ("one", "two", "three", "/compact", "four"):
            await session.prompt(prompt)
        assert session.entries.first_held

sys.addaudithook(tell)
anyio.run(main)
"""
    place = {"cwd": world.workspace, "env": world.env}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, **place)
    assert (done.stdout, done.stderr) == (b"False\n", b"")


async def test_a_fork_has_the_whole_conversation_and_can_go_back_behind_a_summary(world):
    async with long_session(world) as (_, session, model):
        fork = await session.fork()
        assert fork.entries.first_held > 0
        assert facts(fork, AssistantMessage) == facts(session, AssistantMessage)
        await talk(session, [0])
        await talk(fork, [0])
        await fork.rewind(2)
        await talk(fork, [2])
        assert (model.sent[-2], model.sent[-1]) == (model.sent[-3], model.sent[1])


async def test_after_failed_writes_the_session_goes_on_from_what_is_stored(world):
    async with long_session(world, store := Store()) as (_, session, model):
        store.before = full_disk
        with pytest.raises(nod.TurnError, match="No space left"):
            await session.rewind(2)
        with pytest.raises(nod.TurnError, match="No space left"):
            await session.prompt("lost")
        store.before = lambda *_: None
        await session.prompt("kept")
        conversation = Conversation()
        for entry in without_rewound(store.entries(session)):
            conversation.apply(entry)
        assert model.sent[-1] == [text_of(each) for each in conversation.messages[:-1]]
        assert f"prompt {TURNS}" in model.sent[-1]
        assert store.reads_on_loop == 0


async def test_a_choice_that_could_not_be_written_does_not_come_back_behind_a_summary(world):
    async with long_session(world, store := Store()) as (_, session, model):
        store.before = full_disk
        session.set_model(world.script("From another model."))
        with pytest.raises(nod.TurnError, match="No space left"):
            await session.flush()
        store.before, count = lambda *_: None, len(session.entries)
        await talk(session, range(TURNS))
        assert (session.entries.first_held > count, session.model) == (True, model.id)


async def test_earlier_entries_that_another_program_changed_are_refused(world):
    async with long_session(world) as (_, session, _):
        path = world.record_path(session.id)
        path.write_bytes(path.read_bytes().replace(b"prompt 1", b"PROMPT 1"))
        with pytest.raises(nod.RecordError, match="another program has changed them"):
            facts(session, ToolResult)


@pytest.mark.parametrize("ending", [b"", b'\n{"seq":'], ids=["no newline", "torn"])
async def test_a_record_with_blank_lines_and_a_broken_end_is_paged_rightly(world, ending):
    async with long_session(world) as (agent, session, _):
        await session.close()
        path = world.record_path(session.id)
        loose = path.read_bytes().rstrip().replace(b"\n", b"\r\n\n")
        path.write_bytes(b"\xef\xbb\xbf" + loose + ending)
        session = await agent.open_session(session.id)
        count = len(session.entries)
        await talk(session, range(TURNS))
        assert session.entries.first_held > count
        assert list(session.entries) == Codec().decode(path.read_bytes(), path)[0]


async def test_a_damaged_line_far_down_is_named_by_its_number_in_the_file(world):
    async with long_session(world) as (agent, session, _):
        await session.close()
        path = world.record_path(session.id)
        lines = path.read_bytes().replace(b"\n", b"\n\n").splitlines(keepends=True)
        path.write_bytes(b"".join([*lines[:-2], b"damaged\n", *lines[-2:]]))
        with pytest.raises(nod.RecordError, match=f"line {len(lines) - 1}: it is damaged"):
            await agent.open_session(session.id)


async def test_a_record_of_several_slices_is_indexed_whole(world, monkeypatch):
    monkeypatch.setattr("nod.record.index.indexer._SLICE_BYTES", 30_000)
    async with long_session(world, store := Store()) as (agent, session, model):
        await session.prompt("rewound walrus")
        await session.rewind(TURNS + 1)
        await talk(session, range(4))
        await session.prompt("kept walrus")
        other = await agent.new_session()
        search = {"session_id": session.id, "kinds": ["user/message"]}
        model.due = [call("session_event_search", query=it, **search) for it in ("walrus", "17")]
        walrus, middle = (each.text for each in (await other.prompt("find")).calls)
        assert ("kept" in walrus, "rewound" in walrus, "prompt" in middle) == (True, False, True)
        assert store.reads_on_loop == 0


async def test_an_editor_that_loads_the_session_gets_all_of_it(world):
    async with long_session(world) as (_, session, _):
        await session.rewind(TURNS - 1)
    world.script("Hello")
    client = world.connect()
    client.load(session.id)
    prompts = [each["content"]["text"] for each in client.updates("user_message_chunk")]
    assert prompts == [f"prompt {number}" for number in range(1, TURNS - 1)]


@pytest.mark.skipif(sys.platform != "linux", reason="It lists another process's files in /proc.")
async def test_a_server_keeps_no_file_open_for_a_closed_session(world):
    def is_open():
        files = Path(f"/proc/{client.process.pid}/fd").iterdir()
        return any(os.path.realpath(each).endswith(".jsonl") for each in files)

    async with long_session(world) as (_, session, _):
        pass
    world.script("Hello")
    client = world.connect()
    client.load(session.id)
    assert is_open()
    client.call("session/close", sessionId=session.id)
    assert not is_open()


def test_every_fold_of_a_whole_record_is_among_the_own_folds():
    folds = {
        node.name
        for path in Path(nod.__file__).parent.rglob("*.py")
        if "def apply(self, entry" in (source := path.read_text())
        for node in ast.parse(source).body
        if isinstance(node, ast.ClassDef) and "def apply(self, entry" in ast.unparse(node)
    }
    of_one_turn = {"Repeats", "Steering"}
    assert folds - of_one_turn - {"Fold"} == {each.__name__ for each in OWN_FOLDS}


def test_a_review_reads_the_same_words_though_the_middle_ones_are_dropped():
    chance, words, messages = random.Random(0), UserWords(), []
    for number in range(200):
        messages.append(f"{number} " * chance.choice([0, 5, 300, 9000]))
        words.add(messages[-1])
        assert _within_budget(list(words)) == _within_budget(messages)
    assert sum(map(len, words)) < 4 * MAX_USER_CHARACTERS < sum(map(len, messages))
