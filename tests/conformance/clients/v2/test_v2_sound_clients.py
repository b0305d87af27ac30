"""Sound clients that are unlike the reference client get no failure."""

import json
import subprocess
import uuid
from contextlib import suppress

import pytest

from nod_conformance.clients.headless.launch import FunctionClient
from nod_conformance.clients.headless.trial import Limits
from nod_conformance.clients.run import RunPlan, run_plan
from tests.conformance.clients.planted import ids

pytestmark = pytest.mark.timeout(600)


class BlockingClient:
    """It has no library, ignores every cue, declines by policy, and stops at the first `idle`."""

    capabilities = None

    def visit(self, agent, cwd):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with suppress(OSError, LookupError), subprocess.Popen([agent], **pipes) as self.agent:
            me = {"info": {"name": "b", "version": "1"}, "capabilities": self.capabilities or {}}
            hello = self.call("initialize", protocolVersion=2, **me)
            if hello["protocolVersion"] == 2 and "session" in hello["capabilities"]:
                self.session = {"sessionId": self.call("session/new", cwd=cwd)["sessionId"]}
                self.is_idle, blocks = False, [{"type": "text", "text": "hi"}]
                key = uuid.uuid4().hex
                self.call("session/prompt", **self.session, prompt=blocks, idempotencyKey=key)
                while not self.is_idle:
                    self.read()

    def send(self, **message):
        self.agent.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.agent.stdin.flush()

    def call(self, method, **params):
        self.send(id="always the same", method=method, params=params)
        while "method" in (message := self.read()):
            pass
        return message["result"]

    def read(self):
        if not (line := self.agent.stdout.readline()):
            raise ConnectionError
        params = (message := json.loads(line)).get("params", {})
        if message.get("method") == "session/request_permission":
            self.on_permission(message)
        elif "method" in message and "id" in message:
            self.on_other_request(message)
        elif message.get("method") == "$/cancel_request":
            self.on_withdrawal(params["requestId"])
        elif "update" in params and params["sessionId"] == vars(self).get("session", {}).get(
            "sessionId"
        ):
            self.on_update(params["update"])
        return message

    def on_permission(self, request):
        self.send(id=request["id"], result={"outcome": {"outcome": "cancelled"}})

    def on_other_request(self, request):
        self.send(id=request["id"], error={"code": -32601, "message": "No such method"})

    def on_withdrawal(self, id_):
        pass

    def on_update(self, update):
        self.is_idle |= update.get("state") == "idle"


class StartsOver(BlockingClient):
    def visit(self, agent, cwd):
        for _ in range(2):
            super().visit(agent, cwd)


class GivesUpWhenBlocked(BlockingClient):
    def on_update(self, update):
        super().on_update(update)
        if update.get("state") == "requires_action":
            self.send(method="session/cancel", params=self.session)
            self.is_idle = True


class FailsWithdrawnRequests(BlockingClient):
    def __init__(self):
        self.open = set()

    def on_permission(self, request):
        self.open.add(request["id"])

    def on_withdrawal(self, id_):
        if id_ in self.open:
            self.open.remove(id_)
            self.send(id=id_, error={"code": -32800, "message": "Cancelled"})


class AnswersInItsOwnWords(BlockingClient):
    capabilities = {"elicitation": {"form": {}}}  # noqa: RUF012

    def on_permission(self, request):
        self.send(id=request["id"], result={"outcome": {"outcome": "_acme_later"}})

    def on_other_request(self, request):
        if request["method"] != "elicitation/create":
            return super().on_other_request(request)
        return self.send(id=request["id"], result={"action": "_acme_later"})


class RaisesUnlessTheTurnEnds(BlockingClient):
    def on_update(self, update):
        super().on_update(update)
        if update.get("state") == "idle" and update.get("stopReason") != "end_turn":
            raise ValueError(update)


async def grade(kind, *scenarios):
    client = FunctionClient(lambda agent, cwd: kind().visit(agent, cwd))
    report = await run_plan(client, RunPlan(scenarios, Limits(100, 8), protocol=2), str)
    assert report.verdict == "pass"
    return report


async def test_a_client_that_acts_on_no_cue_fails_nothing_and_passes_nothing_unseen():
    scenarios = "controls steer cancel withdrawal states permissions late-answer rejected-prompt"
    report = await grade(BlockingClient, *scenarios.split(), "no-sessions", "wrong-version")
    assert ids(report, "fail") == set()
    assert ids(report, "pass") >= {"state-unrecognized", "prompt-late-answer", "session-advertised"}
    unseen = {"tool-cancel-revoked", "prompt-while-busy", "withdrawn-answered", "replay-accepted"}
    assert ids(report, "not_exercised") >= unseen


async def test_the_same_words_in_a_new_session_are_no_retry():
    report = await grade(StartsOver, "lost-answer")
    assert "idempotency-key-repeated" in ids(report, "not_exercised")


async def test_a_client_may_cancel_and_leave_when_the_work_needs_a_user():
    report = await grade(GivesUpWhenBlocked, "states")
    assert "state-requires-action" in ids(report, "not_exercised")


async def test_a_withdrawn_request_may_get_the_error_that_the_page_allows():
    report = await grade(FailsWithdrawnRequests, "withdrawal")
    assert ids(report, "fail") == {"withdrawn-outcome"}
    assert "withdrawn-response" in ids(report, "pass")


async def test_a_custom_outcome_or_action_is_an_answer_that_chooses_nothing():
    report = await grade(AnswersInItsOwnWords, "permissions", "elicitation")
    assert ids(report, "fail") == set()
    assert ids(report, "pass") >= {"permission-answered", "elicitation-form"}
    assert ids(report, "not_exercised") >= {"permission-option-offered", "permission-choice"}


@pytest.mark.parametrize(
    ("kind", "status"), [(BlockingClient, "pass"), (RaisesUnlessTheTurnEnds, "not_exercised")]
)
async def test_an_error_after_an_unusual_stop_reason_is_no_pass(kind, status):
    report = await grade(kind, "no-stop-reason", "odd-stop-reason", "failed-work")
    assert ids(report, status) >= {"state-no-stop-reason", "state-custom-stop-reason"}
    assert "state-failed-work" in ids(report, "pass")
