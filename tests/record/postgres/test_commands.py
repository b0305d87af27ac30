"""nod's commands with `$NOD_STORE`."""

import json
import shutil
import socket
import traceback

import pytest

import nod
from nod.record.file_database import FileDatabase
from nod.record.postgres.copying import copy_home
from nod.tools.schedule.store import TaskStore
from tests.record.test_format_1 import FIXTURE, ROOT
from tests.support.postgres import PASSWORD, sql
from tests.support.records import lines, save
from tests.support.world import call

ALLOW = {"permissions": {"allow": ["bash", "scheduled_task_create"]}}
KEEPING = [
    call("memory_save", content="Tusks"),
    call("scheduled_task_create", prompt="Feed it", every_seconds=86400),
    call("bash", command="seq 100000"),
]


def output(world, *arguments):
    done = world.run(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def test_a_copied_home_is_used_by_every_command(world, store, postgres_url):
    async with world.agent(KEEPING, "A narwhal.", settings=ALLOW) as agent:
        await (session := await agent.new_session()).prompt("What is it?")
    record = world.record_path(session.id).read_text()
    world.env |= {"NOD_STORE": postgres_url, "NOD_HOME": str(elsewhere := world.root / "b")}

    copied = output(world, "sessions", "copy", world.home)

    assert copied.endswith("Sessions: 1, outputs: 1, memories: 1, tasks: 1.\n")
    assert output(world, "sessions", "export", session.id[:6]) == record
    assert (
        json.loads(output(world, "sessions", "search", "narwhal", "--json"))["session_id"]
        == session.id
    )
    model = world.script("", "", "Still here.")
    assert output(world, "ask", "--continue", "--model", model, "And now?") == "Still here.\n"
    due = json.dumps({"next_run": "2020-01-01T00:00:00+00:00"})
    sql(postgres_url, "UPDATE nod_store.tasks SET task = task::jsonb || %s::jsonb", due)
    model = world.script("Fed.")
    assert output(world, "schedule", "run", "--once", "--model", model).endswith("end_turn\n")
    output(world, "sessions", "delete", session.id)
    assert len(store.ids()) == 1
    assert not [path for path in elsewhere.rglob("*") if path.suffix in (".sqlite", ".jsonl")]


async def test_a_home_of_format_1_is_copied_whole_and_left_as_it_was(world, store):
    def files(home):
        return {it.relative_to(home): it.read_bytes() for it in home.rglob("*") if it.is_file()}

    report = await copy_home(old := shutil.copytree(FIXTURE, world.root / "old"), store)

    assert (+report.copied, report.problems) == ({"sessions": 2, "memories": 1, "tasks": 1}, [])
    assert files(old) == files(FIXTURE)
    async with world.agent(store=store) as agent:
        session = await agent.open_session(ROOT, cwd=world.workspace)
        assert any(each.kind == "child/start" for each in session.entries)
    [record] = old.rglob(f"{ROOT}.jsonl")
    assert store.read(ROOT).startswith(record.read_bytes().rpartition(b"\n")[0])


async def test_a_copy_can_be_repeated_and_overwrites_nothing(world, store):
    async with world.agent(KEEPING, "Done.", settings=ALLOW) as agent:
        await (await agent.new_session()).prompt("Keep")
    paths = {id_: save(world, id_, "One") for id_ in ("grown", "ahead", "both", "deleted", "torn")}
    paths["torn"].write_bytes((whole := paths["torn"].read_bytes()) + b'{"seq":2,"ti')
    assert (await copy_home(world.home, store)).copied["sessions"] == 6
    for id_ in ("grown", "both"):
        save(world, id_, "One", "In the home")
    for id_ in ("ahead", "both"):
        (log := store.open(id_)).append(lines(["In the store"], first=2))
        log.close()
    store.delete("deleted")
    await TaskStore(store.open_database()).delete("schedule-1")
    await TaskStore(FileDatabase(world.home)).change(
        "schedule-1", lambda it: it.with_fields(paused=True)
    )

    report = await copy_home(world.home, store)

    assert +report.copied == {"sessions": 1}
    assert [each.split()[0] for each in report.problems] == ["both"]
    assert store.read("grown") == paths["grown"].read_bytes()
    assert store.read("torn") == whole
    assert all(b"In the store" in store.read(id_) for id_ in ("ahead", "both"))
    assert "deleted" not in store.ids()


async def test_the_password_reaches_no_command_and_no_record(
    world, store, postgres_url, monkeypatch
):
    for name, value in {
        "NOD_STORE": postgres_url,
        "DB": postgres_url,
        "PGPASSWORD": PASSWORD,
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("OTHER", "kept")
    world.write("notes", f"It is {PASSWORD}.")
    steps = call("bash", command="env > seen"), call("read", file_path="notes"), "Done."
    async with world.agent(*steps, settings=ALLOW) as agent:
        await (session := await agent.new_session()).prompt("Go")
    seen = (world.workspace / "seen").read_text()
    assert "OTHER=kept" in seen
    assert PASSWORD not in seen + repr(store)
    assert b"It is [secret]" in store.read(session.id)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://nod:swordfish@{place}/postgres", "authentication failed"),
        ("postgresql://nod@{place}/postgres?password=swordfish", "authentication failed"),
        ("postgresql://nod:swordfish@{deaf}/postgres", "refused"),
        ("postgresql://nod:a@swordfish@{place}/postgres", "%40"),
        ("postgresql://nod:swordfish/a@{place}/postgres", "%2F"),
        ("postgresql://nod:%swordfish@{place}/postgres", "%25"),
        ("postgresql://nod:swordfish@[{place}/postgres", "not of the form"),
        ("mysql://nod:swordfish@{place}/postgres", "not of the form"),
    ],
)
def test_an_error_names_its_cause_and_not_the_password(cluster, url, cause):
    cluster.start()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = url.format(
            place=f"127.0.0.1:{cluster.port}", deaf="{}:{}".format(*deaf.getsockname())
        )
        with pytest.raises(nod.NodError, match=cause) as raised:
            nod.PostgresStore(url).ids()
    assert "swordfish" not in "".join(traceback.format_exception(raised.value))
