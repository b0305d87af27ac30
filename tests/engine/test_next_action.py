"""The loop's next action is a function of the record alone."""

from nod.engine.next_action import next_action
from nod.record import Codec, MemoryStore, Records, TurnProgress, Writer
from tests.support.world import call


async def test_a_record_that_is_cut_anywhere_in_a_turn_says_what_comes_next(world):
    store = MemoryStore()
    steps = [call("todo_write", todos=[]), call("get_goal")], "Done"
    async with world.agent(*steps, store=store) as agent:
        session = await agent.new_session()
        await session.prompt("Go")
    lines, due = store.read(session.id).splitlines(keepends=True), []
    for entry in session.entries:
        if entry.kind in ("user/message", "assistant/message", "tool/result", "step/end"):
            copy = MemoryStore()
            log = copy.create(session.id, world.workspace)
            log.append(b"".join(lines[: entry.seq + 1]))
            log.close()
            record = await Records(copy, Codec()).open(session.id, Writer())
            waiting = [each.name for each in record.fold(TurnProgress).unstarted_calls]
            due.append((entry.kind, next_action(record, None), *waiting))
    assert due == [
        ("user/message", "ask_model"),
        ("assistant/message", "run_calls", "todo_write", "get_goal"),
        ("tool/result", "run_calls", "get_goal"),
        ("tool/result", "end_step"),
        ("step/end", "ask_model"),
        ("assistant/message", "end_step"),
        ("step/end", "end_turn"),
    ]
