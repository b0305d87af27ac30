"""`nod.SyncAgent`, in this process and as a script."""

import inspect
import signal
import subprocess
import sys
import threading

import pytest
from pydantic import BaseModel

import nod
from nod.api.sync_session import SyncSubscription
from tests.support.model_server import ModelServer
from tests.support.models import in_order
from tests.support.world import call


class Total(BaseModel):
    cents: int


@nod.tool(sensitive=True)
def refund(call: nod.Call[list[str]]) -> str:
    call.deps.append("paid")
    return "Paid"


@pytest.mark.parametrize(
    ("blocking", "original"),
    [
        (nod.SyncAgent, nod.Agent),
        (nod.SyncUserSessions, nod.UserSessions),
        (nod.SyncSession, nod.Session),
        (nod.SyncTurn, nod.Turn),
        (SyncSubscription, nod.Subscription),
    ],
)
def test_it_has_every_member_with_the_same_parameters(blocking, original):
    for name, member in inspect.getmembers(original):
        if name.startswith("_"):
            continue
        if isinstance(member, property):
            assert blocking.__annotations__[name] == member.fget.__annotations__["return"]
        else:
            theirs, ours = (inspect.signature(it) for it in (member, getattr(blocking, name)))
            assert ours.parameters == theirs.parameters


def test_a_conversation_with_a_stream_a_waiting_call_and_a_history(world):
    model, paid = in_order("Hello", call("refund"), '{"cents": 5}'), []
    defer = lambda request: nod.Approval(decision="defer")  # noqa: E731
    with nod.SyncAgent(world.workspace, model=model, on_permission=defer) as agent:
        alice = agent.for_user("alice")
        session = alice.new_session(tools=[refund], deps=paid)
        with session.stream("Hi") as turn:
            assert [it.text for it in turn if isinstance(it, nod.TextDelta)] == ["Hello"]
        [request] = session.prompt("Refund me").pending
        allow = nod.Approval(decision="allow")
        assert session.answer(request.call_id, allow, output=Total).output == Total(cents=5)
        assert list(session.history()) == list(session.entries)
        assert next(iter(session.subscribe())) == next(alice.follow_session(session.id))
        assert len(session.fork().turns) == 2
        with pytest.raises(nod.SessionNotFound):
            agent.open_session(session.id)
    assert (paid, agent.is_open, len(session.turns)) == (["paid"], False, 2)
    for use in (lambda: session.prompt("Hi"), lambda: session.stream("Hi"), agent.new_session):
        with pytest.raises(nod.NodError, match="has been closed"):
            use()
    agent.close()


def test_a_break_cancels_the_turn(world):
    held = {"text": ["Begun", threading.Event()]}
    with ModelServer(held, "Next").serving(world), nod.SyncAgent(world.workspace) as agent:
        session = agent.new_session()
        for event in session.stream("Hi"):
            if isinstance(event, nod.TextDelta):
                break
        assert session.prompt("Again").text == "Next"


SCRIPT = """
import nod
agent = nod.SyncAgent(on_permission=lambda request: nod.Approval(decision="allow"))
session = agent.new_session()
try:
    {waiting}
except KeyboardInterrupt:
    print(session.prompt("Again").text)
print(*(it.data.stop_reason for it in session.entries if it.kind == "turn/end"))
"""


@pytest.mark.parametrize(
    "waiting",
    [
        "session.prompt('Hi')",
        "list(kept := session.stream('Hi'))",
        "session.enqueue('Hi').result()",
    ],
)
def test_ctrl_c_cancels_the_turn_and_the_end_of_the_script_closes_the_agent(world, waiting):
    job = "trap 'echo ended > job' EXIT; sleep 600 & echo begun > began; wait"
    steps = (
        {"text": ["Begun", threading.Event()]},
        call("bash", command=job, run_in_background=True),
        call("bash", command="until test -e began; do sleep 0.01; done"),
        "Next",
    )
    with ModelServer(*steps).serving(world) as server:
        command = [sys.executable, "-W", "error", "-c", SCRIPT.format(waiting=waiting)]
        with subprocess.Popen(
            command,
            cwd=world.workspace,
            env=world.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as script:
            server.wait_for_requests(1)
            script.send_signal(signal.SIGINT)
            assert script.communicate()[0] == b"Next\ncancelled end_turn\n"
    assert (world.workspace / "job").read_text() == "ended\n"
