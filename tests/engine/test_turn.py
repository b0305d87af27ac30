"""How a turn ends: by itself, by a cancel at any point, or by a failure."""

import errno

import anyio
import pytest

import nod
from nod.base.errors import SessionBusy
from nod.providers import ModelError
from nod.record import MemoryStore
from nod_protocol.record import AssistantMessage, Opening, StepEnd, TurnEnd
from tests.support.models import FunctionModel, codes, facts, in_order, text_of
from tests.support.world import call

BUSY = ModelError("RATE_LIMITED", "Slow down.", retries=2, retry_after=0)


class Stops:
    """Cancels its session from wherever `hang` is awaited."""

    async def hang(self, *_):
        self.session.cancel()
        await anyio.sleep_forever()

    async def run(self, world, *steps, **options):
        @nod.tool
        async def slow() -> str:
            await self.hang()

        @nod.tool(sensitive=True)
        def risky() -> str:
            return "ran"

        self.model = in_order(*steps, "second turn")
        async with world.agent(model=self.model, tools=[slow, risky], **options) as agent:
            self.session = await agent.new_session()
            result = await self.session.prompt("first")
            assert result.stop_reason == "cancelled"
            assert (await self.session.prompt("second")).text == "second turn"
        return result


async def test_a_cancel_while_streaming_keeps_the_text_so_far(world):
    stops = Stops()
    result = await stops.run(world, {"text": "Half a", "then": stops.hang, "calls": [call("slow")]})
    assert result.text == "Half a"
    assert facts(stops.session, AssistantMessage)[0].finish == "cut"
    assert facts(stops.session, StepEnd)[0].code == "ABORTED"
    assert list(map(text_of, stops.model.requests[-1].messages)) == ["first", "Half a", "second"]


async def test_a_cancel_tells_the_running_call_from_the_queued_ones(world):
    stops = Stops()
    await stops.run(world, [call("slow"), call("slow"), call("nope")])
    assert codes(stops.session) == ["ABORTED", *["ABORTED_BEFORE_DISPATCH"] * 2]


async def test_a_cancel_during_a_permission_request_runs_nothing(world):
    stops = Stops()
    await stops.run(world, call("risky"), on_permission=stops.hang)
    assert codes(stops.session) == ["ABORTED_BEFORE_DISPATCH"]


async def test_a_cancel_ends_a_retry_wait(world):
    model = in_order(ModelError("RATE_LIMITED", "Wait.", retries=1, retry_after=59))
    async with world.agent(model=model) as agent:
        turn = (await agent.new_session()).stream("go")
        async for event in turn:
            if getattr(event, "kind", "") == "step/end":
                turn.cancel()
        assert ((await turn.result()).stop_reason, len(model.requests)) == ("cancelled", 1)


async def test_each_failed_try_is_a_step_with_its_code(world):
    async with world.agent(model=in_order(BUSY, BUSY, "ok", BUSY, BUSY, BUSY, "fine")) as agent:
        session = await agent.new_session()
        assert (await session.prompt("go")).text == "ok"
        assert [end.code for end in facts(session, StepEnd)] == ["RATE_LIMITED"] * 2 + [None]
        with pytest.raises(nod.TurnError, match="RATE_LIMITED: Slow down"):
            await session.prompt("again")
        assert facts(session, TurnEnd)[-1].code == "RATE_LIMITED"
        assert (await session.prompt("once more")).text == "fine"


async def test_text_that_broke_off_is_discarded_and_asked_for_again(world):
    async def fail():
        raise BUSY

    model = in_order({"text": "Half", "then": fail}, "Whole")
    async with world.agent(model=model) as agent:
        assert (await (session := await agent.new_session()).prompt("go")).text == "Whole"
    assert model.requests[0].messages == model.requests[1].messages
    assert facts(session, AssistantMessage)[0].discarded


async def test_the_calls_of_a_reply_that_hit_the_token_limit_never_run(world):
    async with world.agent(model=in_order({"calls": [call("x")], "finish": "length"})) as agent:
        session = await agent.new_session()
        assert ((await session.prompt("go")).stop_reason, codes(session)) == ("max_tokens", [])


async def test_a_refused_turn_is_not_sent_again(world):
    model = in_order("hi", {"text": "No.", "finish": "refusal"}, "sure")
    async with world.agent(model=model) as agent:
        session = await agent.new_session()
        reasons = [(await session.prompt(text)).stop_reason for text in ("a", "bad", "c")]
    assert reasons == ["end_turn", "refusal", "end_turn"]
    assert list(map(text_of, model.requests[-1].messages)) == ["a", "hi", "c"]


async def test_the_step_limit(world):
    async with world.agent(*[call("x")] * 9, settings={"limits": {"steps": 3}}) as agent:
        session = await agent.new_session()
        assert (await session.prompt("go")).stop_reason == "max_turn_requests"
    assert len(codes(session)) == 3


async def test_a_result_adds_up_the_tokens_of_its_turn(world):
    usage = {"input_tokens": 1, "cache_read_tokens": 2, "cache_write_tokens": 3, "output_tokens": 4}
    steps = [{"calls": [call("x")], "usage": usage}, {"text": "ok", "usage": usage}]
    async with world.agent(model=in_order(*steps)) as agent:
        result = await (await agent.new_session()).prompt("go")
    assert dict(result.usage) == {name: 2 * count for name, count in usage.items()}


async def test_the_opening_is_recorded_once_and_holds_across_a_restart(world):
    model = in_order(call("x"), "one", "two")
    async with world.agent(model=model) as agent:
        session = await agent.new_session()
        await session.prompt("go")
    async with world.agent(model=model) as agent:
        session = await agent.open_session(session.id)
        await session.prompt("again")
    first, _, last = model.requests
    assert (first.system, first.tools) == (last.system, last.tools)
    assert [tool.name for tool in first.tools] == sorted(tool.name for tool in first.tools)
    assert len(facts(session, Opening)) == 1


async def test_the_turn_waits_for_a_slow_reader_and_stops_when_it_is_dropped(world):
    async with world.agent("word " * 5000, "next") as agent:
        session = await agent.new_session()
        async for event in session.stream("go"):
            if not isinstance(event, nod.TextDelta):
                continue
            await anyio.wait_all_tasks_blocked()
            with pytest.raises(SessionBusy):
                session.stream("too soon")
            break
        assert (await session.prompt("again")).text == "next"
    assert len(facts(session, AssistantMessage)[0].text) < 1000
    assert facts(session, TurnEnd)[0].stop_reason == "cancelled"


class SmallDisk(MemoryStore):
    """Has room for a given number of entries."""

    room = float("inf")

    def create(self, session_id, cwd):
        log = super().create(session_id, cwd)
        append = log.append

        def append_if_room(data):
            self.room -= 1
            if self.room < 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            append(data)

        log.append = append_if_room
        return log


@pytest.mark.parametrize("room", range(12))
async def test_a_disk_that_fills_at_any_entry_lets_nothing_run_unrecorded(world, room):
    effects, store = [], SmallDisk()

    @nod.tool
    def act() -> str:
        effects.append(1)
        return "ok"

    model = in_order([call("act"), call("act")], "one", "two")
    async with world.agent(model=model, tools=[act], store=store) as agent:
        session = await agent.new_session()
        store.room = room
        with pytest.raises(nod.TurnError, match=r"RECORD_FAILED.*No space left"):
            await session.prompt("go")
        assert len(effects) == [entry.kind for entry in session.entries].count("tool/call")
        store.room = float("inf")
        assert (await session.prompt("again")).stop_reason == "end_turn"


async def test_a_cancel_stops_a_model_that_hangs_in_its_check(world):
    class Hangs(FunctionModel):
        async def check(self):
            session.cancel()
            await anyio.sleep_forever()

    async with world.agent(model=Hangs(lambda request: "never")) as agent:
        session = await agent.new_session()
        assert (await session.prompt("go")).stop_reason == "cancelled"
