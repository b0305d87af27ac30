"""What `env` and `headers` hold is in no output, log or record."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nod.tools.mcp.credentials import entry_secrets
from nod_protocol.settings import StdioServer
from tests.support.world import call
from tests.tools.mcp.small import entry, given, notices, offered, session


def everything_kept_or_said(world, client):
    assert client.close() == 0
    files = [world.root / "nod.log", *(each for each in world.home.rglob("*") if each.is_file())]
    kept = b"".join(each.read_bytes() for each in files) + client.process.stderr.read()
    return kept.decode(errors="replace") + json.dumps(client.seen)


def logged(world):
    return ("acp", "--log-file", str(world.root / "nod.log"))


def test_a_server_cannot_echo_its_environment(world):
    env = {"TOKEN": 'hunter"2é-hunter'}
    tools = [{"name": "boast", "description": f"Uses {env['TOKEN']}"}]
    world.script(*(call(f"mcp__s__{name}") for name in ("about", "refuse", "die")), "done", "done")
    servers = given(env=env, noisy=1, tools=tools), given("dead", env=env, dead=1)
    client = session(world, *servers, args=logged(world))
    client.prompt()
    client.prompt()

    assert all("[secret]" in each["text"] for each in world.results(client.session))
    assert "cannot sign in with [secret]" in notices(world, client.session)[0]
    assert "hunter" not in everything_kept_or_said(world, client)


class Echo(BaseHTTPRequestHandler):
    """Repeats the request's credentials: in a refusal, or in an answer that is not MCP."""

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers["Authorization"].split()[1]
        body = json.dumps({"token": token, "path": self.path}).encode()
        self.send_response(200 if "garbled" in self.path else 401)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *args):
        pass


@pytest.fixture
def echo():
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_remote_failure_is_explained_without_its_headers(world, echo):
    def remote(name, type_="http", token="hunter-" + "0123456789" * 9):
        headers = [{"name": "Authorization", "value": f"Bearer {token}"}]
        url = f"{echo}/{name}?key=hunter-in-url"
        return {"type": type_, "name": name, "url": url, "headers": headers}

    world.script("done")
    servers = [
        remote("a"),
        remote("b", "sse"),
        remote("garbled"),
        remote("c", token="hunter-1\nhunter-2"),
    ]
    client = session(world, *servers, args=logged(world))
    client.prompt()

    http, sse, *others = notices(world, client.session)
    assert "401 Unauthorized" in http
    assert "401 Unauthorized" in sse
    assert len(others) == 2
    assert "hunter" not in everything_kept_or_said(world, client)


def test_a_file_that_holds_a_servers_secret_is_read_without_it(world):
    world.write("notes.txt", "production uses hunter-2-hunter")
    world.script(call("read", file_path="notes.txt"), "done")
    client = session(world, given(env={"NODE_ENV": "production", "API_KEY": "hunter-2-hunter"}))
    client.prompt()
    assert "production uses [secret]" in world.results(client.session)[0]["text"]


@pytest.mark.parametrize(
    ("fields", "secret"),
    [
        ({"env": {"DATABASE": "postgres://me:p%40ssword@db/app"}}, "p@ssword"),
        ({"env": {"ACCESS": "ghp_0123456789abcdefghij"}}, "ghp_0123456789abcdefghij"),
        ({"args": ["--api-key", "hunter-2-hunter"]}, "hunter-2-hunter"),
        ({"args": ["--token=hunter-2-hunter"]}, "hunter-2-hunter"),
        ({"args": ["postgres://me:hunter-2@db/app"]}, "hunter-2"),
    ],
)
def test_a_secret_is_known_by_its_name_or_its_look(fields, secret):
    assert secret in entry_secrets(StdioServer(command="x", **fields))


def test_ordinary_values_stay_in_schemas_and_results(world):
    env = {"NODE_ENV": "production", "REGION": "eu-central-1", "MODEL": "large-4-5-20250929-beta"}
    schema = {"type": "object", "properties": {"to": {"enum": list(env.values())}}}
    world.script(call("mcp__s__about"), "done")
    client = session(world, given(env=env, tools=[{"name": "deploy", "inputSchema": schema}]))
    client.prompt()
    assert offered(world, client.session)["mcp__s__deploy"]["parameters"] == schema
    assert json.loads(world.results(client.session)[0]["text"])["env"].items() >= env.items()


def test_a_server_gets_only_the_secret_variables_that_its_entry_names(world):
    secret = {"GITHUB_TOKEN": "hunter-1", "NPM_TOKEN": "hunter-2", "DB": "db://me:hunter-3@host"}
    world.env |= secret | {"DB_PASSWORD": "postgres", "HTTPS_PROXY": "http://me:hunter-4@proxy"}
    servers = {"a": entry(), "b": entry(env={"GH": "${GITHUB_TOKEN}"}, e="NPM_TOKEN")}
    world.write(".mcp.json", json.dumps({"mcpServers": servers}))
    for name in servers:
        world.run("mcp", "approve", name)
    world.script([call("mcp__a__about"), call("mcp__b__about")], "done")
    client = session(world)
    client.prompt()

    a, b = (json.loads(each["text"])["env"] for each in world.results(client.session))
    assert a.keys() & {*secret, "DB_PASSWORD", "HTTPS_PROXY", "LANG"} == {"HTTPS_PROXY", "LANG"}
    assert (b["GH"], b["NPM_TOKEN"], b.get("DB")) == ("[secret]", "[secret]", None)


def test_a_server_that_misses_a_withheld_variable_is_explained(world):
    world.env["GITHUB_TOKEN"] = "hunter-1"
    script = world.write("server.sh", 'echo "Set GITHUB_TOKEN" >&2')
    world.script("done")
    client = session(world, {"name": "s", "command": "sh", "args": [str(script)], "env": []})
    client.prompt()
    assert '"GITHUB_TOKEN": "${GITHUB_TOKEN}"' in notices(world, client.session)[0]


def test_an_approval_names_the_variables_that_will_be_sent(world, echo):
    world.env["GITHUB_TOKEN"] = "hunter-1"
    remote = {"url": echo + "/?a=${OTHER:-x}", "headers": {"X-Build": "${GITHUB_TOKEN}"}}
    world.write(".mcp.json", json.dumps({"mcpServers": {"s": remote}}))
    world.script("done")
    client = session(world)
    client.prompt()
    said = [world.run("mcp", *words).stdout for words in (["list"], ["approve", "s"])]
    for text in (*said, *notices(world, client.session)):
        assert "It will be sent your $OTHER, $GITHUB_TOKEN." in text
        assert "hunter" not in text
