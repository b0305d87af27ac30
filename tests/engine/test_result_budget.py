"""The results of one reply share a part of the window."""

import re
from pathlib import Path

import nod
from nod_protocol.record import SummaryStart, ToolResult
from tests.support.models import facts, in_order
from tests.support.world import call


@nod.tool(parallel=True)
def dump(n: int) -> str:
    return f"start {n} " + "x" * 49_000 + f" end {n}"


async def results_of(world, calls, window):
    model = in_order(calls, "done", context_window=window)
    async with world.agent(model=model, tools=[dump]) as agent:
        await (session := await agent.new_session()).prompt("go")
    assert not facts(session, SummaryStart)
    return [each.text for each in model.requests[-1].messages if isinstance(each, ToolResult)]


async def test_forty_large_reads_all_arrive_and_say_where_to_read_on(world):
    for n in range(40):
        world.write(f"{n}.txt", f"file {n:<44}\n" * 1000)
    texts = await results_of(
        world, [call("read", file_path=f"{n}.txt") for n in range(40)], 128_000
    )
    assert 100_000 < sum(map(len, texts)) <= 0.3 * 4 * 128_000
    for n, text in enumerate(texts):
        assert text.startswith(f"1\tfile {n} ")
        assert "Read on with offset=" in text


async def test_what_is_cut_is_saved_whole(world):
    texts = await results_of(world, [call("dump", n=n) for n in range(3)], 16_384)
    assert sum(map(len, texts)) <= 0.3 * 4 * 16_384
    for n, text in enumerate(texts):
        assert Path(re.search(r"bytes are in (\S+);", text)[1]).read_text() == dump(n)


async def test_a_few_results_in_a_large_window_are_whole(world):
    assert await results_of(world, [call("dump", n=1), call("dump", n=2)], 128_000) == [
        dump(1),
        dump(2),
    ]
