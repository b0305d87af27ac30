"""A session belongs to the host. Handles come and go, and share its turns and its questions."""

import asyncio
from functools import partial

import anyio
import pytest

import nod
from nod_protocol.record import Decision, TurnEnd, UserMessage
from tests.support.models import FunctionModel, codes, facts, in_order, text_of
from tests.support.world import call

ALLOW, REJECT = nod.Approval(decision="allow"), nod.Approval(decision="reject")
TOUCH = call("bash", command="echo ran >> marker")


class Silent:
    """A user who is asked, and never answers."""

    def __init__(self):
        self.asked, self.withdrawn = anyio.Event(), anyio.Event()

    async def __call__(self, request):
        self.asked.set()
        try:
            await anyio.sleep_forever()
        finally:
            self.withdrawn.set()


def answering(answer):
    async def on_permission(request):
        return answer

    return on_permission


async def test_two_handles_share_one_conversation(world):
    async with world.agent("One", "Two") as agent:
        first = await agent.new_session()
        second = await agent.open_session(first.id)
        assert (await second.prompt("Go")).text == "One"
        second.set_mode("code")
        assert (await first.prompt("Again")).text == "Two"
        assert (first.entries, first.mode) == (second.entries, "code")
        await second.close()
        with pytest.raises(nod.SessionNotFound):
            await first.prompt("More")


@pytest.mark.parametrize(("answer", "code"), [(ALLOW, None), (REJECT, "USER_REJECTED")])
async def test_whoever_attaches_later_is_asked_and_the_first_answer_wins(world, answer, code):
    silent = Silent()
    async with world.agent(TOUCH, "Done") as agent:
        first = await agent.new_session(on_permission=silent)
        turn = first.enqueue("Go")
        await silent.asked.wait()
        await agent.open_session(first.id, on_permission=answering(answer))
        await turn.result()
    assert silent.withdrawn.is_set()
    assert (codes(first), len(facts(first, Decision))) == ([code], 1)


async def test_a_question_outlasts_the_handle_that_prompted(world):
    silent = Silent()
    async with world.agent(TOUCH, "Done") as agent:
        first = await agent.new_session(on_permission=silent)
        turn = first.enqueue("Go")
        await silent.asked.wait()
        await first.detach()
        await silent.withdrawn.wait()
        with pytest.raises(nod.SessionNotFound):
            first.enqueue("More")
        await agent.open_session(first.id, on_permission=answering(ALLOW))
        assert (await turn.result()).stop_reason == "end_turn"
    assert (world.workspace / "marker").read_text() == "ran\n"


@pytest.mark.parametrize("other", [None, RuntimeError("no screen")])
async def test_a_handle_that_passes_or_fails_leaves_the_answer_to_another(world, other):
    has_passed = anyio.Event()

    async def passes(request):
        has_passed.set()
        if other:
            raise other

    async def allows(request):
        await has_passed.wait()
        return ALLOW

    async with world.agent(TOUCH, "Done") as agent:
        first = await agent.new_session(on_permission=passes)
        await agent.open_session(first.id, on_permission=allows)
        await first.prompt("Go")
    assert codes(first) == [None]


async def test_the_agent_s_callback_is_asked_once_and_opening_drops_its_grants(world):
    asked = []

    async def grant(request):
        asked.append(request.call_id)
        return nod.Approval(decision="allow_session")

    async with world.agent(TOUCH, TOUCH, "One", TOUCH, "Two", on_permission=grant) as agent:
        first = await agent.new_session()
        await first.prompt("Go")
        assert len(asked) == 1
        await agent.open_session(first.id)
        await first.prompt("Again")
    assert len(asked) == len(set(asked)) == 2


async def test_the_last_handle_to_detach_closes_the_session_once_its_turn_has_run(world):
    go_on = anyio.Event()

    async def reply(request):
        await go_on.wait()
        return "Done"

    async with world.agent(model=FunctionModel(reply)) as agent, world.agent("x") as elsewhere:
        session = await agent.new_session()
        turn = session.enqueue("Go")
        await session.detach()
        with pytest.raises(nod.SessionBusy):
            await elsewhere.open_session(session.id)
        go_on.set()
        assert (await turn.result()).text == "Done"
        async for _ in session.subscribe():  # It ends when the session has closed.
            pass
        assert facts(await elsewhere.open_session(session.id), TurnEnd)[0].stop_reason == "end_turn"


async def test_new_options_rebuild_an_idle_session_and_are_refused_in_a_turn(world):
    silent, model = Silent(), in_order(TOUCH, "Done")
    async with world.agent(model=model, on_permission=silent) as agent:
        first = await agent.new_session()
        subscription = first.subscribe()
        turn = first.enqueue("Go")
        await silent.asked.wait()
        with pytest.raises(nod.SessionBusy):
            await agent.open_session(first.id, system_prompt="Speak French.")
        await agent.open_session(first.id, cwd=first.cwd)  # It has that already.
        first.cancel()
        assert (await turn.result()).stop_reason == "cancelled"
        await agent.open_session(first.id, system_prompt="Speak French.")
        await first.prompt("Again")
    assert ["French" in request.system for request in model.requests] == [False, True]
    assert [each async for each in subscription if isinstance(each, nod.Entry)] == [*first.entries]


async def test_queued_prompts_run_in_order_and_a_cancelled_one_leaves_nothing(world):
    async with world.agent("One", "Two") as agent:
        session = await agent.new_session()
        turns = [session.enqueue(text) for text in ("first", "dropped", "last")]
        with pytest.raises(nod.SessionBusy):
            session.stream("now")
        turns[1].cancel()
        results = [await turn.result() for turn in turns]
        assert not session.is_busy
    assert [each.text for each in results] == ["One", "", "Two"]
    assert list(map(text_of, facts(session, UserMessage))) == ["first", "last"]


async def test_steering_is_read_before_the_turn_ends(world):
    taken = []

    async def steer():
        taken.append(session.steer("In French."))

    model = in_order({"text": "Hello", "then": steer}, "Bonjour")
    async with world.agent(model=model) as agent:
        session = await agent.new_session()
        assert (await session.prompt("Greet me")).text == "Bonjour"
        await steer()
    assert taken == [True, False]
    assert list(map(text_of, model.requests[1].messages)) == ["Greet me", "Hello", "In French."]


@pytest.mark.parametrize("how", ["close", "detach", "rebuild"])
async def test_a_task_that_asyncio_cancels_leaves_no_session_half_closed(world, how):
    closing, go_on = anyio.Event(), anyio.Event()

    class Slow(nod.Watcher):
        async def on_session_closing(self, fact, session):
            closing.set()
            await go_on.wait()

    async with world.agent("One", watchers=[Slow()]) as agent:
        session = await agent.new_session()
        rebuild = partial(agent.open_session, session.id, cwd=world.workspace)
        task = asyncio.create_task(getattr(session, how, rebuild)())
        await closing.wait()
        task.cancel()
        await asyncio.wait([task])
        go_on.set()
        with pytest.raises(nod.SessionNotFound):
            await session.prompt("Go")
        assert (await (await agent.open_session(session.id)).prompt("Go")).text == "One"


async def test_a_closed_handle_does_not_discard_what_a_later_one_did(world):
    async with world.agent("One") as agent:
        stale = await agent.new_session()
        await stale.close()
        again = await agent.open_session(stale.id)
        await again.prompt("Keep this")
        await again.close()
        assert not await stale.discard_if_unused()
        assert world.record(stale.id, "turn/start")
