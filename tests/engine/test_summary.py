import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nod
from nod.providers import ModelError
from nod.record.conversation import guess_tokens
from nod_protocol.record import Notice, StepEnd, SummaryEnd, SummaryStart, ToolResult, UserMessage
from tests.support.models import FunctionModel, facts, in_order, text_of
from tests.support.world import call

TOO_LONG = ModelError("CONTEXT_LENGTH", "Too long.")
BARE = {"settings": {"presets": {"none": {"only": []}}}, "preset": "none"}


@nod.tool(parallel=True, kind="read")
async def fill(size: int, call: nod.Call, aside: bool = False) -> str:
    if aside:
        call.session.tell("By the way.")
    return "x" * size


def fills(count, size):
    """No two are the same, or the turn would be stopped for repeating itself."""
    return [call("fill", size=size - n) for n in range(count)]


def size(request):
    return len(request.system) // 4 + sum(map(guess_tokens, request.messages))


def summaries(session):
    return [message for message in facts(session, UserMessage) if message.source == "summary"]


async def test_a_long_turn_is_summarised_before_the_window_fills_and_nothing_is_deleted(world):
    model = in_order(*fills(40, 1000), "done", context_window=4000)
    async with world.agent(model=model, tools=[fill], **BARE) as agent:
        session = await agent.new_session()
        assert (await session.prompt("Fill it up")).text == "done"
    assert max(map(size, model.requests)) < 0.8 * 4000
    assert {start.reason for start in facts(session, SummaryStart)} == {"threshold"}
    assert 2 < len(summaries(session)) < 10
    assert len(facts(session, ToolResult)) == 40
    opening = text_of(model.requests[-1].messages[0])
    assert "SUMMARY" in opening
    assert opening.endswith("Your present turn began with:\nFill it up")


@settings(max_examples=25)
@given(st.lists(st.lists(st.tuples(st.integers(0, 3000), st.booleans()), max_size=4), max_size=25))
async def test_no_cut_parts_a_call_from_its_result_and_a_reopen_sees_the_same(replies):
    steps = [
        [call("fill", size=n, aside=aside) for n, aside in calls] or "stop" for calls in replies
    ]
    queue = iter(steps)
    model = FunctionModel(lambda r: next(queue, "end") if r.purpose == "step" else "SUMMARY", 3000)
    async with nod.Agent(model=model, tools=[fill], home=None, **BARE) as agent:
        session = await agent.new_session()
        while (await session.prompt("go")).text != "end":  # The model checks every request.
            pass
        live = [*model.requests[-1].messages]
        await session.close()
        model.context_window = 10**6
        await (await agent.open_session(session.id)).prompt("go")
    assert list(model.requests[-1].messages[:-2]) == live


async def test_the_provider_s_own_count_starts_a_summary_too(world):
    nearly_full = {"calls": [call("fill", size=10)], "usage": {"cache_read_tokens": 110_000}}
    model = in_order(call("fill", size=4000), nearly_full, "done")
    async with world.agent(model=model, tools=[fill], **BARE) as agent:
        await (session := await agent.new_session()).prompt("go")
    assert len(summaries(session)) == 1


async def test_an_overflow_is_recorded_summarised_and_tried_again(world):
    model = in_order(*fills(5, 500), TOO_LONG, "done")
    async with world.agent(model=model, tools=[fill], **BARE) as agent:
        assert (await (session := await agent.new_session()).prompt("go")).text == "done"
    assert [end.code for end in facts(session, StepEnd)][-2:] == ["CONTEXT_LENGTH", None]
    first, *_, newest = model.requests[-1].messages
    assert text_of(first).startswith("CONTEXT_LENGTH: ")
    assert newest == facts(session, ToolResult)[-1]


async def test_what_never_fits_fails_after_bounded_tries(world):
    model = in_order(*fills(20, 500), *[TOO_LONG] * 10)
    async with world.agent(model=model, tools=[fill], **BARE) as agent:
        session = await agent.new_session()
        with pytest.raises(nod.TurnError, match=r"CONTEXT_LENGTH: Too long. Summarising cannot"):
            await session.prompt("go")
    assert len(summaries(session)) == 3


async def test_a_prompt_too_large_for_the_window_does_not_wedge_the_session(world):
    model = FunctionModel(lambda r: TOO_LONG if size(r) > 2000 else "fine", context_window=8000)
    async with world.agent(model=model, **BARE) as agent:
        session = await agent.new_session()
        with pytest.raises(nod.TurnError, match="CONTEXT_LENGTH"):
            await session.prompt("x" * 100_000)
        assert (await session.prompt("Something short")).text == "fine"


async def test_a_summary_that_fails_is_reported_and_the_turn_goes_on(world):
    queue = iter([*[call("fill", size=4000)] * 7, "done"])
    down = ModelError("PROVIDER_ERROR", "Down.")
    model = FunctionModel(lambda r: next(queue) if r.purpose == "step" else down, 5000)
    async with world.agent(model=model, tools=[fill], **BARE) as agent:
        assert (await (session := await agent.new_session()).prompt("go")).text == "done"
    assert [end.status for end in facts(session, SummaryEnd)] == ["failed"]  # Not at every step.
    assert facts(session, Notice)[0].detail == "PROVIDER_ERROR: Down."


async def test_compact_summarises_everything_once(world):
    async with world.agent(model=(model := in_order("one", "two")), **BARE) as agent:
        session = await agent.new_session()
        for prompt in ("/compact", "first", "/compact the API notes", " /compact ", "second"):
            await session.prompt(prompt)
    assert len(summaries(session)) == 1
    assert model.requests[1].system.endswith("The user adds: the API notes")
    assert [message.source for message in model.requests[-1].messages] == ["summary", "user"]


@pytest.mark.parametrize("finish", ["refusal", "length"])
async def test_a_summary_that_is_not_whole_replaces_nothing(world, finish):
    model = FunctionModel(
        lambda r: "Hi" if r.purpose == "step" else {"text": "I ca", "finish": finish}
    )
    async with world.agent(model=model, **BARE) as agent:
        await (session := await agent.new_session()).prompt("go")
        with pytest.raises(nod.TurnError, match="The summary ended early"):
            await session.prompt("/compact")
    assert summaries(session) == []


async def test_a_result_too_large_alone_is_summarised_even_with_a_message_behind_it(world):
    model = in_order(call("fill", size=40_000, aside=True), TOO_LONG, TOO_LONG, "done")
    async with world.agent(model=model, tools=[fill], **BARE) as agent:
        assert (await (await agent.new_session()).prompt("go")).text == "done"
    assert len(model.requests[-1].messages) == 1


async def test_a_refusal_takes_back_a_summary_of_its_own_turn(world):
    model = in_order("hi", call("fill", size=99), TOO_LONG, {"finish": "refusal"}, "fine")
    async with world.agent(model=model, tools=[fill], **BARE) as agent:
        session = await agent.new_session()
        for prompt in ("a", "bad", "c"):
            await session.prompt(prompt)
    assert list(map(text_of, model.requests[-1].messages)) == ["a", "hi", "c"]
