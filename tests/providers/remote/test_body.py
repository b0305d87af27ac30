"""A request's bytes do not depend on how much of it is kept between steps."""

import pytest

from tests.providers.streams import FORMATS, agent, calls, says


@pytest.mark.parametrize("wire", FORMATS)
async def test_a_body_is_the_same_in_small_blocks_and_past_the_cache(
    world, server, wire, monkeypatch
):
    async def bodies():
        first = len(server.requests)
        server.play(*(calls(wire, id_=f"c{n}") for n in range(3)), says(wire), says(wire))
        async with agent(world, server, f"{wire}/m") as nod:
            session = await nod.new_session()
            await session.prompt("go")
            await session.prompt("again")
        return [each.raw.replace(session.id.encode(), b"") for each in server.requests[first:]]

    usual = await bodies()
    assert len(usual) == 5
    for module in ("remote", "transport"):
        monkeypatch.setattr(f"nod.providers.{module}.body.BLOCK_BYTES", 100)
    for cap in (0, len(usual[1]), len(usual[-1])):
        monkeypatch.setattr("nod.providers.remote.body.MAX_CACHED_BYTES", cap)
        assert await bodies() == usual
