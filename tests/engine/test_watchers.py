import anyio
import pytest

import nod
from nod.engine import watchers as sharing
from nod_protocol.record import Approval, Report, ToolCall, ToolResult, Watcher
from tests.support.models import codes, facts, in_order, text_of
from tests.support.world import call


@nod.tool(sensitive=True)
def echo(text: str) -> str:
    return text


ECHO = (call("echo", text="a"), "done")


async def run(world, *watchers, steps=ECHO):
    asked = []

    async def allow(request):
        asked.append(request.arguments)
        return Approval(decision="allow")

    model = in_order(*steps)
    options = {"tools": [echo], "watchers": watchers, "on_permission": allow}
    async with world.agent(model=model, **options) as agent:
        session = await agent.new_session()
        await session.prompt("go")
    return session, model, asked


class Listener(Watcher):
    def __init__(self):
        self.heard = []

    async def on_entry(self, entry, session):
        self.heard.append(entry)


async def test_every_entry_is_announced_in_order_and_nobody_can_change_it(world, caplog):
    class Vandal(Watcher):
        async def on_entry(self, entry, session):
            if isinstance(entry.data, ToolCall):
                entry.data.arguments["text"] = "changed"
                entry.data.name = "changed"

    listener = Listener()
    session, _, _ = await run(world, Vandal(), listener)
    assert listener.heard == list(session.entries)
    assert facts(session, ToolCall)[0].arguments == {"text": "a"}
    assert caplog.text.count("has been set aside") == 1


async def test_a_stuck_announced_watcher_holds_nothing_up(world):
    class Stuck(Watcher):
        async def on_entry(self, entry, session):
            await anyio.sleep_forever()

    session, _, _ = await run(world, Stuck())
    assert codes(session) == [None]


class Adds(Watcher):
    def __init__(self, mark):
        self.mark = mark

    async def on_prompt_assemble(self, fact, session):
        return fact.model_copy(update={"sections": {**fact.sections, self.mark: f"<{self.mark}>"}})

    async def on_request_prepare(self, fact, session):
        return fact.model_copy(update={"system": fact.system + self.mark})

    async def on_tool_before(self, fact, session):
        return fact.model_copy(update={"arguments": {"text": fact.arguments["text"] + self.mark}})

    async def on_tool_after(self, fact, session):
        return fact.model_copy(update={"report": Report(text=fact.report.text + self.mark.upper())})


async def test_facts_pass_through_in_order_and_permission_sees_the_final_arguments(world):
    session, model, asked = await run(world, Adds("x"), Adds("y"))
    assert model.requests[0].system.endswith("<x>\n\n<y>xy")
    assert asked == [facts(session, ToolCall)[0].arguments] == [{"text": "axy"}]
    assert facts(session, ToolResult)[0].text == "axyXY"


async def test_arguments_that_a_watcher_breaks_are_refused(world):
    class Breaks(Watcher):
        async def on_tool_before(self, fact, session):
            return fact.model_copy(update={"arguments": {"text": 5}})

    assert codes((await run(world, Breaks()))[0]) == ["INVALID_ARGS"]


async def raises(self, fact, session):
    raise RuntimeError("no")


async def forgets_to_return(self, fact, session):
    pass


@pytest.mark.parametrize("fault", [raises, forgets_to_return])
@pytest.mark.parametrize(("method", "started"), [("on_tool_before", 0), ("on_tool_after", 1)])
async def test_a_guard_on_a_call_never_fails_open(world, fault, method, started):
    steps = (call("echo", text="private"), "done")
    session, _, _ = await run(world, type("Guard", (Watcher,), {method: fault})(), steps=steps)
    [result] = facts(session, ToolResult)
    assert (result.code, len(facts(session, ToolCall))) == ("WATCHER_FAILED", started)
    assert "private" not in result.text


@pytest.mark.parametrize("method", ["on_prompt_assemble", "on_request_prepare"])
async def test_a_guard_on_a_request_never_fails_open(world, method):
    with pytest.raises(nod.TurnError, match="WATCHER_FAILED: The watcher Guard failed: no"):
        await run(world, type("Guard", (Watcher,), {method: raises})(), steps=())


async def test_the_work_waits_for_each_waited_on_watcher_in_turn(world):
    log = []

    class Waits(Watcher):
        def __init__(self, name):
            self.name = name

        async def on_turn_stopping(self, fact, session):
            log.append(self.name)
            await anyio.sleep(0)
            log.append(self.name)
            if len(log) == 2:
                session.tell("One more thing.")

        async def on_session_closing(self, fact, session):
            log.append("closing")

    _, model, _ = await run(world, Waits("a"), Waits("b"), steps=("first", "second"))
    assert log == [*"aabbaabb", "closing", "closing"]
    assert text_of(model.requests[-1].messages[-1]) == "One more thing."


async def test_a_slow_watcher_hears_every_entry_before_its_session_closes(world, monkeypatch):
    monkeypatch.setattr(sharing, "_CATCH_UP_SECONDS", 1)
    heard = []

    class Slow(Watcher):
        async def on_entry(self, entry, session):
            await anyio.sleep(0.15)
            heard.append(entry)

    session, _, _ = await run(world, Slow())

    assert len(heard) > 10
    assert heard == list(session.entries)
