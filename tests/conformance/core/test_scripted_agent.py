"""The scripted agent itself conforms, in each scenario that says so."""

import jsonschema
import pytest

from examples import reference_client
from nod.acp import spawn
from nod_conformance.clients.audits.registry import NONCONFORMING_SCENARIOS
from nod_conformance.clients.headless.launch import FunctionClient
from nod_conformance.clients.headless.trial import Limits, TrialSetup, run_scenario
from nod_conformance.clients.traffic.cases import Case
from nod_conformance.clients.v1.scenarios import SCENARIOS
from nod_conformance.clients.v1.suite import SUITE
from nod_protocol import schema
from nod_protocol.acp import v1
from tests.conformance.prompting import prompt

DEFINITIONS = schema("acp-v1")
CONFORMING = [name for name in SCENARIOS if name not in NONCONFORMING_SCENARIOS]


class Bare(v1.BaseClient):
    session_update = reference_client.User.session_update
    request_permission = reference_client.User.request_permission


async def bare(agent, cwd):
    async with spawn(client := Bare(), [agent]) as client.agent:
        await prompt(client.agent, cwd, "hi")


def validate(shape, value):
    document = DEFINITIONS | {"$ref": f"#/$defs/{shape.__name__}"}
    jsonschema.Draft202012Validator(document).validate(value)


@pytest.mark.parametrize("client", [lambda a, cwd: reference_client.visit([a], cwd), bare])
async def test_it_keeps_to_the_schema_and_the_clients_capabilities(client):
    checked = set()
    for name in CONFORMING:
        (trial,) = await run_scenario(
            SCENARIOS[name], TrialSetup(SUITE, FunctionClient(client), Limits(100, 30))
        )
        for transcript in trial.transcripts:
            for line in transcript.lines:
                if line.sender == "agent" and line.method in v1.METHODS:
                    validate(v1.METHODS[line.method].params, line.params)
                    case = Case(line.method, line.params)
                    if line.method != "auth/status_update":  # It needs the agent's capability.
                        assert case.is_supported(transcript.client_supports)
                    checked.add(line.method)
            for call, answer in transcript.exchanges(*v1.METHODS):
                if not answer.is_error:
                    validate(v1.METHODS[call.method].result, answer.result)
    assert checked >= {"session/update", "session/request_permission"}


async def test_it_tells_a_client_that_asked_of_each_sign_in_and_lists_a_new_title():
    client = FunctionClient(lambda agent, cwd: reference_client.visit([agent], cwd))

    async def lines_of(name):
        (trial,) = await run_scenario(SCENARIOS[name], TrialSetup(SUITE, client, Limits(100, 30)))
        return [line for line in trial.transcripts[0].lines if line.sender == "agent"]

    told = [it.params for it in await lines_of("sign-in") if it.method == "auth/status_update"]
    assert [it["state"] for it in told] == ["authenticated", "unauthenticated", "authenticated"]
    pages = [it.body.get("result", {}) for it in await lines_of("all-capabilities")]
    assert "A tour" in [it["title"] for page in pages for it in page.get("sessions", ())]
