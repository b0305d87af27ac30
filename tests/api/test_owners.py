"""Sessions share memories, searches and tasks with their owner's other sessions, and no more."""

import itertools

import pytest

import nod
from nod_protocol.record import ToolResult
from tests.support.homes import contents
from tests.support.models import FunctionModel, facts, in_order, text_of
from tests.support.records import save
from tests.support.world import call

OWNERS = ["personal", "alice", "bob", "nobody"]
LEAVE_TRACES = [
    call("memory_save", content="walrus in the workspace"),
    call("memory_save", content="walrus for the user", scope="user"),
    call("scheduled_task_create", prompt="walrus on a schedule", cron="@yearly"),
]


async def allow(request):
    return nod.Approval(decision="allow")


def agent_of(world, owner, *steps, **options):
    """An agent, and its handle on the sessions of `owner`."""
    options = {"model": in_order(*steps, "ok"), "on_permission": allow, **options}
    agent = world.agent(personal=owner == "personal", **options)
    return agent, agent if owner in ("personal", "nobody") else agent.for_user(owner)


async def run(world, owner, *steps, prompt="go", reopen=None, **options):
    """One turn. Gives the session, its results and all that the model was sent."""
    model = in_order(*steps, "ok")
    agent, sessions = agent_of(world, owner, model=model, **options)
    async with agent:
        session = await (sessions.open_session(reopen) if reopen else sessions.new_session())
        earlier = len(facts(session, ToolResult))
        await session.prompt(prompt)
    return session, facts(session, ToolResult)[earlier:], repr(model.requests)


def looks_at(session_id):
    return [
        call("memory_list"),
        call("scheduled_task_list"),
        call("session_search", query="secret"),
        call("session_event_search", session_id=session_id, query="secret"),
        call("session_event_read", session_id=session_id, seq=3, after=5),
        call("session_event_trace", session_id=session_id, seq=3),
        call("session_trace", session_id=session_id),
    ]


@pytest.mark.parametrize(("first", "second"), list(itertools.product(OWNERS, repeat=2)))
async def test_a_session_reaches_only_what_its_own_owner_left(world, first, second):
    earlier, results, _ = await run(world, first, *LEAVE_TRACES, prompt="A secret walrus")
    assert [each.code for each in results] == [None] * 3
    changes = [
        call("memory_update", id="memory-1", content="changed"),
        call("memory_delete", id="memory-2"),
        call("scheduled_task_update", id="schedule-1", prompt="changed"),
        call("scheduled_task_pause", id="schedule-1"),
        call("scheduled_task_delete", id="schedule-1"),
    ]

    _, results, sent = await run(world, second, *looks_at(earlier.id), *changes)

    if first == second != "nobody":
        assert [each.code for each in results] == [None] * 12
        assert all("walrus" in each.text for each in results[:5])
    else:
        assert "walrus" not in sent
        assert all(each.code for each in results[3:])


@pytest.mark.parametrize(
    ("first", "second"),
    [each for each in itertools.permutations(OWNERS, 2) if each != ("nobody", "personal")],
)
async def test_anothers_id_is_like_an_unknown_one_and_changes_nothing(world, first, second):
    session, _, _ = await run(world, first)
    with world.record_path(session.id).open("ab") as record:
        record.write(b'{"half a line')
    before = contents(world.home / "sessions")
    agent, sessions = agent_of(world, second)
    async with agent:
        assert (await sessions.list_sessions()).sessions == []
        for method in (sessions.open_session, sessions.delete_session):
            with pytest.raises(nod.SessionNotFound) as theirs:
                await method(session.id)
            with pytest.raises(nod.SessionNotFound) as unknown:
                await method("unknown")
            assert str(theirs.value).replace(session.id, "unknown") == str(unknown.value)
    assert contents(world.home / "sessions") == before


async def test_an_open_session_is_not_closed_by_another_user(world):
    agent, alice = agent_of(world, "alice")
    async with agent:
        session = await alice.new_session()
        for other in (agent, agent.for_user("Alice"), agent.for_user("personal")):
            for method in (other.open_session, other.delete_session):
                with pytest.raises(nod.SessionNotFound):
                    await method(session.id)
        assert (await session.prompt("Still here?")).text == "ok"
        assert [each.id for each in (await alice.list_sessions()).sessions] == [session.id]
        await agent.for_user("alice").delete_session(session.id)
        assert (await alice.list_sessions()).sessions == []


@pytest.mark.parametrize("name", ["", " ", None, 7, "half \ud800"], ids=ascii)
def test_a_user_needs_a_name(world, name):
    with pytest.raises(nod.SettingsError, match="name"):
        world.agent().for_user(name)


async def test_two_sessions_of_an_agent_with_no_home_share_nothing(world):
    looks = [call("memory_list"), call("session_search", query="secret")]
    model = in_order(LEAVE_TRACES[0], looks[0], "ok", *looks, "ok")
    async with nod.Agent(world.workspace, model=model, home=None) as agent:
        await (first := await agent.new_session()).prompt("A secret walrus")
        model.requests.clear()
        await (await agent.new_session()).prompt("go")
    saving, listing = (each.text for each in facts(first, ToolResult))
    assert ("Only this session" in saving, "walrus" in listing) == (True, True)
    assert "walrus" not in repr(model.requests)


@pytest.mark.parametrize("owner", ["personal", "alice", "nobody"])
async def test_only_a_personal_session_gets_the_users_instructions_and_skills(world, owner):
    for number, folder in enumerate([world.home, world.user_home / ".agents"]):
        (skill := folder / f"skills/narwhal{number}").mkdir(parents=True)
        (skill / "SKILL.md").write_text(f"---\nname: {skill.name}\ndescription: Mine\n---\nDo it")
    (world.user_home / "AGENTS.md").write_text("narwhal2")
    (world.home / "AGENTS.md").write_text("narwhal3")
    world.write("AGENTS.md", "The project's own")
    world.settings(permissions={"deny": ["memory_list"]})

    _, [result], sent = await run(world, owner, call("memory_list"))

    assert [f"narwhal{number}" in sent for number in range(4)] == [owner == "personal"] * 4
    assert ("The project's own" in sent, result.code) == (True, "PERMISSION_DENIED")


@pytest.mark.parametrize("owner", ["alice", "nobody"])
async def test_a_child_has_its_parents_owner(world, owner):
    await run(world, "personal", LEAVE_TRACES[0])

    def decide(request):
        is_child = text_of(request.messages[0]) == "child"
        steps = (
            [[call("memory_list"), call("memory_save", content="from the child")]]
            if is_child
            else [call("subagent", description="Look", prompt="child"), call("memory_list")]
        )
        return [*steps, "ok"][sum(hasattr(each, "calls") for each in request.messages)]

    agent, sessions = agent_of(world, owner, model=(model := FunctionModel(decide)))
    async with agent:
        await (session := await sessions.new_session()).prompt("go")

    [child] = world.record(session.id, "child/start")
    [ours], [theirs] = (
        world.record(id_, "session/start") for id_ in (session.id, child["session_id"])
    )
    assert ours["owner"] == theirs["owner"]
    assert "from the child" in facts(session, ToolResult)[-1].text
    assert "walrus" not in repr(model.requests)


@pytest.mark.parametrize("opener", ["nobody", "personal"])
async def test_a_session_of_nobodys_stays_so_whoever_opens_it(world, opener):
    await run(world, "personal", call("memory_save", content="narwhal"))
    session, _, _ = await run(world, "nobody", LEAVE_TRACES[0])

    _, [result], _ = await run(world, opener, call("memory_list"), reopen=session.id)

    assert ("walrus" in result.text, "narwhal" in result.text) == (True, False)


async def test_the_terminal_and_editors_list_only_the_machine_users_sessions(world):
    ids = {owner: (await run(world, owner, prompt="walrus"))[0].id for owner in OWNERS}
    for command in (["list"], ["search", "walrus"]):
        [row] = world.run("sessions", *command, "--json").stdout.splitlines()
        assert ids["personal"] in row
    [listed] = world.connect().call("session/list")["sessions"]
    assert listed["sessionId"] == ids["personal"]
    for command in ("show", "delete"):
        refusal = world.run("sessions", command, ids["alice"]).stderr
        assert "No session" in refusal
        assert "is among yours" in refusal
        assert world.run("sessions", command, ids["nobody"]).returncode == 0


async def test_a_programs_own_store_still_lists_the_records_that_name_no_owner(world):
    store = nod.MemoryStore()
    (log := store.create("old", world.workspace)).append(save(world, "old").read_bytes())
    log.close()
    agent = world.agent(personal=False, store=store)
    async with agent:
        assert [each.id for each in (await agent.list_sessions()).sessions] == ["old"]
        assert (await agent.for_user("alice").list_sessions()).sessions == []


class Guard(nod.Watcher):
    async def on_tool_before(self, fact, session):
        return fact


@nod.tool
def bash(command: str) -> str:
    """Run a command somewhere safe."""
    return ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"home": None}, "would never run"),
        ({"watchers": [Guard()]}, "escape those checks"),
        ({"tools": [bash]}, "escape those checks"),
    ],
)
async def test_no_task_is_saved_that_would_never_run_or_would_run_unguarded(world, options, cause):
    _, [result], _ = await run(world, "nobody", LEAVE_TRACES[2], **options)
    assert (cause in result.text, (world.home / "saved.sqlite").exists()) == (True, False)
