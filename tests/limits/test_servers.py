"""MCP servers that send too much, or what is too deep."""

import itertools
import json

import pytest

from tests.limits.bombs import gzipped
from tests.limits.capped import GIB, MIB, nested
from tests.support.client import Failed
from tests.support.model_server import Events, Json, ModelServer
from tests.tools.mcp.small import given, notices

RESULTS = {
    "nested more than 200 deep": nested(100_000),
    "nested more than 100 deep": nested(195),  # It would not fit inside an entry.
    "more than 500,000 values": f"[{','.join([nested(90)] * 50_000)}]",
}
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "far", "version": "1"},
}
TOOL = {"name": "t", "inputSchema": {"type": "object"}}


def result(value):
    return f'{{"content": [], "structuredContent": {{"a": {value}}}}}'


def test_a_local_servers_answer_past_a_limit_fails_only_its_call(nod):
    nod.client.new(mcpServers=[given(tools=[{"name": "verbatim"}])])
    for words, value in RESULTS.items():
        path = nod.world.write("result.json", result(value))
        assert words in nod.use("mcp__s__verbatim", file=str(path))
    assert nod.use("mcp__s__double", n=2) == "4"


@pytest.fixture
def far(nod):
    """Opens a session with a server over HTTP, which answers a call with `answer(id)`."""

    def respond(request, answer, tools, more):
        if not request.raw:
            return Json(b"", 405)
        id_, method = request.body.get("id"), request.body["method"]
        if method == "tools/call":
            return answer(id_)
        if known := {"initialize": HELLO, "tools/list": {"tools": tools}, **more}.get(method):
            return Json({"jsonrpc": "2.0", "id": id_, "result": known})
        error = {"jsonrpc": "2.0", "id": id_, "error": {"code": -32601, "message": "No."}}
        return Json(b"", 202) if id_ is None else Json(error)

    def far(answer=None, tools=(TOOL,), **more):
        server.play(lambda request: respond(request, answer, tools, more))
        entry = {"type": "http", "name": "s", "url": server.base_url, "headers": []}
        nod.client.new(mcpServers=[entry])

    with ModelServer() as server:
        yield far


@pytest.mark.parametrize("send", [Json, lambda line: Events([b"data: %b\r\n\r\n" % line])])
def test_a_remote_servers_answer_past_a_limit_fails_only_its_call(nod, far, send):
    values = iter([*RESULTS.values(), "4"])
    line = '{{"jsonrpc": "2.0", "id": {}, "result": {}}}'.format
    far(lambda id_: send(line(id_, result(next(values))).encode()))
    for words in RESULTS:
        assert words in nod.use("mcp__s__t")
    assert nod.use("mcp__s__t") == '{"a":4}'


@pytest.mark.parametrize(
    "answer",
    [
        Json(gzipped(GIB), headers={"content-encoding": "gzip"}),
        Events(itertools.chain([b"data: "], itertools.repeat(b"x" * MIB))),
    ],
    ids=["compression bomb", "endless event"],
)
def test_a_remote_servers_answer_is_read_only_up_to_the_limit(nod, far, answer):
    far(lambda id_: answer)
    assert "is over 32 MiB" in nod.use("mcp__s__t")


@pytest.mark.parametrize(
    ("tools", "words"),
    [
        ([TOOL] * 1001, "more than 1,000 tools"),
        ([TOOL | {"description": "x" * 4 * MIB}], "or 4 MiB"),
        ([TOOL | {"inputSchema": {"type": "object", "x": json.loads(nested(150))}}], "100 deep"),
    ],
    ids=["many", "long", "deep"],
)
def test_a_list_of_tools_past_a_limit_is_reported(nod, far, tools, words):
    far(tools=tools)
    assert nod.use("mcp__s__t").startswith("UNKNOWN_TOOL")
    assert words in notices(nod.world, nod.client.session)[0]


def test_a_servers_instructions_are_cut_and_its_long_prompt_is_refused(nod, far):
    long = "Words. " * MIB
    hello = HELLO | {"capabilities": {"tools": {}, "prompts": {}}, "instructions": long}
    prompt = {"messages": [{"role": "user", "content": {"type": "text", "text": long}}]}
    far(initialize=hello, **{"prompts/list": {"prompts": [{"name": "p"}]}, "prompts/get": prompt})
    nod.use("job_list")
    assert 1000 < nod.model.requests[0].raw.count(b"Words. ") < 1200
    with pytest.raises(Failed, match="over 200,000 bytes"):
        nod.client.prompt("/mcp__s__p")
