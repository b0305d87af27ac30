"""schemathesis sends valid and invalid params for every method to the real `nod acp`.

Each method is one POST path of an OpenAPI document, and a WSGI bridge carries it to the process.
`EXAMPLES=500` makes a longer run.
"""

import json
import os
import zlib
from collections import Counter

import hypothesis
import pytest
import schemathesis
from schemathesis import GenerationMode

import nod_protocol
from nod_protocol.acp import v1, v2
from tests.acp.server.v2.client import ClientV2
from tests.interop.wire import WireChecker, closed
from tests.support.client import NOD, Client, Failed
from tests.support.model_server import HttpError, ModelServer
from tests.support.world import call

SERVED = {
    (version, name): method
    for version, protocol in ((1, v1), (2, v2))
    for name, method in protocol.METHODS.items()
    if method.side != "client"
}
ACCEPTABLE = ("result", -32700, -32601, -32602, -32002, -32022)
NEVER_SUCCEED = ("authenticate", "logout", "auth/login")
NEED_A_COMMAND = ("tool_call/cancel", "terminal/cancel")
EXAMPLES = int(os.environ.get("EXAMPLES", "25"))


def openapi(version, name):
    def operation(method):
        body = {"schema": {"$ref": f"#/$defs/{method.params.__name__}"}}
        return {
            "requestBody": {"required": True, "content": {"application/json": body}},
            "responses": {"200": {"description": "The response."}},
        }

    document = {
        "openapi": "3.1.0",
        "info": {"title": "nod acp", "version": "1"},
        "paths": {f"/{name}": {"post": operation(SERVED[version, name])}},
        "components": {"schemas": nod_protocol.schema(f"acp-v{version}")["$defs"]},
    }
    return json.loads(json.dumps(document).replace("#/$defs/", "#/components/schemas/"))


class Bridge:
    """Keeps one live session, and puts real values where a made-up one would test nothing."""

    def __init__(self, client, version, method, nowhere):
        self.client, self.method = client, method
        self.is_notification = SERVED[version, method].result is None
        self.running = ""
        self.outcomes = Counter()
        self.harmless = {"command": "/nonexistent/server", "url": nowhere}
        self.renew()

    def renew(self):
        self.client.new()
        if self.method in NEED_A_COMMAND:
            self.client.say()
            self.client.wait(lambda: self.client.shown.terminals)
            [self.running] = self.client.shown.terminals

    def __call__(self, environ, start_response):
        body = environ["wsgi.input"].read()
        try:
            params = json.loads(body or "null")
        except ValueError:
            self.client.write(b"{," + body.replace(b"\n", b"") + b"\n")  # No body can mend it.
            outcome = self.client.until(lambda message: "error" in message)["error"]["code"]
        else:
            outcome = self.send(self.grounded(params, is_live=zlib.crc32(body) % 4 > 0))
        start_response("200 OK", [("Content-Type", "application/json")])
        return [json.dumps({"outcome": outcome}).encode()]

    def grounded(self, value, is_live, key=None):
        live = {
            "sessionId": self.client.session,
            "cwd": str(self.client.cwd),
            "additionalDirectories": str(self.client.cwd),
            "toolCallId": self.running,
            "terminalId": self.running,
            "modeId": "code",
            "configId": "mode",
            "value": "ask",
            "mode": "append",
            "data": "AAAA",
            "blob": "AAAA",
            "cursor": None,
        }
        if isinstance(value, dict):
            return {name: self.grounded(each, is_live, name) for name, each in value.items()}
        if isinstance(value, list):
            return [self.grounded(each, is_live, key) for each in value]
        if not isinstance(value, str):
            return value
        return (self.harmless | (live if is_live else {})).get(key, value)

    def send(self, params):
        client = self.client
        if self.is_notification:
            client.send({"method": self.method, "params": params})
            message = client.request("session/list")  # Still alive, and it did not answer.
        else:
            message = client.request(self.method) | {"params": params}
        client.send(message)
        try:
            client.finish(message["id"])
            outcome = "result"
        except Failed as failed:
            outcome = failed.code
        self.outcomes[outcome] += 1
        if outcome == "result" and self.method in ("session/close", "session/delete"):
            self.renew()
        elif outcome == "result" and self.method in NEED_A_COMMAND:
            assert client.idle() == "end_turn"
            self.renew()
        return outcome


@pytest.mark.timeout(600)
@pytest.mark.parametrize(("version", "method"), SERVED)
def test_no_crash_hang_or_invalid_reply(world, tap, wire, official_v2, version, method):
    def model(request):
        if not request.path.endswith("/chat/completions"):
            return HttpError(404)
        is_first = all(each["role"] != "tool" for each in request.body["messages"])
        return call("bash", command="sleep 600") if is_first and method in NEED_A_COMMAND else "ok"

    with ModelServer(model).serving(world) as server:
        kind, args = (ClientV2, ["acp", "--v2"]) if version == 2 else (Client, ["acp"])
        client = kind(args, cwd=world.workspace, env=world.env, command=tap.around(*NOD))
        world.clients.append(client)
        client.initialize(**{"auth": {"terminal": {}}} if version == 2 else {})
        schema = schemathesis.openapi.from_dict(openapi(version, method))
        schema.app = bridge = Bridge(client, version, method, nowhere=f"{server.base_url}/mcp")

        for mode in GenerationMode:

            @hypothesis.settings(max_examples=EXAMPLES, phases=[hypothesis.Phase.generate])
            @hypothesis.given(schema[f"/{method}"]["POST"].as_strategy(generation_mode=mode))
            def send(case):
                assert case.call().json()["outcome"] in ACCEPTABLE

            send()
        assert client.close() == 0

    assert client.process.stderr.read() == b""
    (WireChecker(closed(official_v2)) if version == 2 else wire).check(tap.lines(), sender="agent")
    assert bool(bridge.outcomes["result"]) == (method not in NEVER_SUCCEED), bridge.outcomes
    assert bridge.outcomes[-32602] or bridge.is_notification, bridge.outcomes
