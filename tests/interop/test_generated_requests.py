"""schemathesis sends valid and invalid params for every method to the real `nod acp`.

Each method is one POST path of an OpenAPI document, and a WSGI bridge carries it to the process.
"""

import json
import zlib
from collections import Counter

import hypothesis
import pytest
import schemathesis
from schemathesis import GenerationMode

import nod_protocol
from nod_protocol.acp.v1 import METHODS
from tests.support.client import NOD, Failed
from tests.support.model_server import HttpError, ModelServer

SERVED = {name: method for name, method in METHODS.items() if method.side != "client"}
ACCEPTABLE = ("result", -32700, -32601, -32602, -32002)
NEVER_SUCCEED = ("authenticate", "logout")


def openapi():
    def operation(method):
        body = {"schema": {"$ref": f"#/$defs/{method.params.__name__}"}}
        return {
            "requestBody": {"required": True, "content": {"application/json": body}},
            "responses": {"200": {"description": "The response."}},
        }

    document = {
        "openapi": "3.1.0",
        "info": {"title": "nod acp", "version": "1"},
        "paths": {f"/{name}": {"post": operation(method)} for name, method in SERVED.items()},
        "components": {"schemas": nod_protocol.schema("acp-v1")["$defs"]},
    }
    return json.loads(json.dumps(document).replace("#/$defs/", "#/components/schemas/"))


class Bridge:
    """Keeps one live session, and puts real values where a made-up one would test nothing."""

    def __init__(self, client, method, nowhere):
        self.client, self.method = client, method
        self.outcomes = Counter()
        self.harmless = {"command": "/nonexistent/server", "url": nowhere}
        client.new()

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
        if SERVED[self.method].result is None:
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
            client.new()
        return outcome


@pytest.mark.timeout(600)
@pytest.mark.parametrize("method", SERVED)
def test_no_crash_hang_or_invalid_reply(world, tap, wire, method):
    def model(request):
        return "ok" if request.path.endswith("/chat/completions") else HttpError(404)

    with ModelServer(model).serving(world) as server:
        client = world.spawn("acp", command=tap.around(*NOD))
        client.initialize()
        schema = schemathesis.openapi.from_dict(openapi())
        schema.app = bridge = Bridge(client, method, nowhere=f"{server.base_url}/mcp")

        for mode in GenerationMode:

            @hypothesis.settings(max_examples=25, phases=[hypothesis.Phase.generate])
            @hypothesis.given(schema[f"/{method}"]["POST"].as_strategy(generation_mode=mode))
            def send(case):
                assert case.call().json()["outcome"] in ACCEPTABLE

            send()
        assert client.close() == 0

    assert client.process.stderr.read() == b""
    wire.check(tap.lines(), sender="agent")
    assert bool(bridge.outcomes["result"]) == (method not in NEVER_SUCCEED), bridge.outcomes
    assert bridge.outcomes[-32602] or SERVED[method].result is None, bridge.outcomes
