"""A call that an earlier turn left without a result, as only a damaged record has."""

import json

from tests.support.models import in_order
from tests.support.world import call


async def test_it_does_not_run_in_a_later_turn(world):
    allowed = {"permissions": {"allow": ["write"]}}
    write = call("write", file_path="made.txt", content="x")
    async with world.agent(write, "Done.", settings=allowed) as agent:
        await (session := await agent.new_session()).prompt("Go.")
    (made := world.workspace / "made.txt").unlink()
    kept = [it for it in world.record(session.id) if it["kind"] not in ("tool/call", "tool/result")]
    lines = (json.dumps(entry | {"seq": seq}) + "\n" for seq, entry in enumerate(kept))
    world.record_path(session.id).write_text("".join(lines))

    async with world.agent(model=in_order("Hello.", remembers=False), settings=allowed) as agent:
        result = await (await agent.open_session(session.id)).prompt("Hi.")
    assert (result.text, result.calls, made.exists()) == ("Hello.", [], False)
