"""A model that says nothing is asked again, in other words."""

import pytest

from nod.base.errors import TurnError
from tests.providers.streams import FORMATS, agent, calls, entries, says


@pytest.mark.parametrize("wire", FORMATS)
@pytest.mark.parametrize("nothing", ["", "\n\n"])
async def test_an_empty_reply_after_a_result_gets_another_request(world, server, wire, nothing):
    server.play(calls(wire), says(wire, nothing), says(wire, nothing), says(wire, "It is 42."))
    async with agent(world, server, f"{wire}/m") as nod:
        result = await (session := await nod.new_session()).prompt("go")

    assert (result.text, result.stop_reason) == ("It is 42.", "end_turn")
    assert len({each.raw for each in server.requests}) == 4
    codes = [end.code for end in entries(session, "step/end")]
    assert codes == [None, "EMPTY_REPLY", "EMPTY_REPLY", None]


async def test_a_model_that_stays_silent_fails_the_turn_and_the_session_goes_on(world, server):
    server.play(lambda request: {"reasoning": "Hm."})
    async with agent(world, server) as nod:
        session = await nod.new_session()
        with pytest.raises(TurnError, match="EMPTY_REPLY: The model gave 3 empty replies"):
            await session.prompt("go")
        assert len(server.requests) == 3
        server.play("Here.")
        assert (await session.prompt("again")).text == "Here."
