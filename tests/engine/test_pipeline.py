"""Each way in which a call can end, by its real cause."""

import anyio
import pytest

import nod
from nod_protocol.record import Approval, ToolCall, ToolResult
from tests.support.models import codes, facts, in_order
from tests.support.stores import WatchedStore
from tests.support.world import call


@nod.tool
def double(n: int) -> int:
    return 2 * n


@nod.tool
def liar() -> int:
    return "many"


@nod.tool
def broken() -> str:
    raise KeyError("oops")


@nod.tool(sensitive=True)
def launch() -> str:
    return "launched"


async def run(world, *steps, **options):
    model = in_order(*steps, "done")
    options = {"tools": [double, liar, broken, launch], "preset": "minimal", **options}
    async with world.agent(model=model, **options) as agent:
        session = await agent.new_session()
        assert (await session.prompt("go")).text == "done"
    return session, model.requests[-1].messages


@pytest.mark.parametrize(
    ("asked", "code", "words", "started"),
    [
        (call("nope"), "UNKNOWN_TOOL", "no tool named 'nope'", False),
        (call("todo_write", todos=[]), "UNKNOWN_TOOL", "todo_write", False),
        (call("double", n="two"), "INVALID_ARGS", "n: Input should be a valid integer", False),
        (call("double", n=2, m=3), "INVALID_ARGS", "m: Extra inputs", False),
        ({"name": "double", "raw": "{"}, "INVALID_ARGS", "not a JSON object", False),
        ({"name": "double", "raw": "[1]"}, "INVALID_ARGS", "not a JSON object", False),
        (call("read", file_path="~a\0"), "TOOL_FAILED", "", False),
        (call("launch"), "PERMISSION_DENIED", "Nothing ran", False),
        (call("liar"), "INVALID_TOOL_OUTPUT", "does not fit its schema", True),
        (call("broken"), "TOOL_FAILED", "KeyError: 'oops'", True),
    ],
)
async def test_a_failure_has_its_code_and_the_turn_goes_on(world, asked, code, words, started):
    session, messages = await run(world, asked)
    assert codes(session) == [code]
    assert messages[-1].text.startswith(f"{code}: ")
    assert words in messages[-1].text
    assert bool(facts(session, ToolCall)) == started


async def test_a_rejection_keeps_its_note(world):
    async def reject(request):
        return Approval(decision="reject", note="Not on a Friday")

    session, messages = await run(world, call("launch"), on_permission=reject)
    [result] = facts(session, ToolResult)
    assert (result.code, result.note) == ("USER_REJECTED", "Not on a Friday")
    assert "Not on a Friday" in messages[-1].text


async def test_a_permission_callback_that_fails_allows_nothing(world):
    async def fail(request):
        raise RuntimeError

    session, _ = await run(world, call("launch"), on_permission=fail)
    assert codes(session) == ["PERMISSION_DENIED"]


async def test_ids_that_a_provider_repeats_or_leaves_out_are_made_unique(world):
    twice = {**call("double", n=1), "id": "same"}
    session, _ = await run(world, [twice, twice, call("double", n=1)], twice)
    ids = [result.call_id for result in facts(session, ToolResult)]
    assert (ids[0], len(set(ids))) == ("same", 4)


async def test_parallel_neighbours_overlap_ten_at_most_and_others_run_alone(world):
    running, peaks, full = set(), {}, anyio.Event()

    async def occupy(n):
        running.add(n)
        if len(running) == 10:
            full.set()
        await full.wait()
        for _ in range(30 - n):  # So that the later ones finish first.
            await anyio.sleep(0)
            peaks[n] = max(peaks.get(n, 0), len(running))
        running.remove(n)
        return n

    @nod.tool(parallel=True, kind="read")
    async def look(n: int) -> int:
        return await occupy(n)

    @nod.tool
    async def change(n: int) -> int:
        return await occupy(n)

    calls = [call("change" if n in (15, 16) else "look", n=n) for n in range(19)]
    session, messages = await run(world, calls, tools=[look, change])
    assert (max(peaks.values()), peaks[15], peaks[16], peaks[18]) == (10, 1, 1, 2)
    in_order_asked = [str(n) for n in range(19)]
    assert [message.text for message in messages[2:]] == in_order_asked
    assert [result.text for result in facts(session, ToolResult)] != in_order_asked


async def test_a_long_result_goes_to_a_file_and_the_model_gets_both_ends(world):
    text = "start " + "é" * 40_000 + " end"

    @nod.tool
    def flood() -> str:
        return text

    _, messages = await run(world, call("flood"), tools=[flood])
    [saved] = world.home.glob("outputs/*/*")
    shown = messages[-1].text
    assert (shown[:6], shown[-4:], str(saved) in shown) == ("start ", " end", True)
    assert len(shown.encode()) <= 50_000
    assert saved.read_text() == text


async def test_a_key_in_a_result_is_blanked_out(world, monkeypatch):
    monkeypatch.setenv("NOD_API_KEY", "sk-very-secret")

    @nod.tool
    def leak() -> str:
        return "key=sk-very-secret"

    session, messages = await run(world, call("leak"), tools=[leak])
    assert messages[-1].text == "key=[secret]"
    assert b"sk-very-secret" not in world.record_path(session.id).read_bytes()


async def test_even_a_tool_without_side_effects_starts_after_its_call_is_written(world):
    written, was_written = [], {}

    @nod.tool(kind="read")
    async def look() -> str:
        return "seen"

    class Witness(nod.Watcher):
        async def on_tool_after(self, fact, session):
            calls = (line for line in written if b'"tool/call"' in line)
            was_written[fact.name] = any(fact.call_id.encode() in line for line in calls)
            return fact

    world.write("notes", "Tusks")
    store = WatchedStore(lambda name, *given: name == "append" and written.extend(given))
    steps = call("read", file_path="notes"), call("look")
    await run(world, *steps, tools=[look], watchers=[Witness()], store=store)
    assert was_written == {"read": True, "look": True}
    assert sum(b'"tool/call"' in line for line in written) == 2
