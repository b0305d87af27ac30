"""`nod serve` as a process: its token, TLS, signals and idle sessions."""

import json
import shlex
import signal
import socket
import ssl
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.support.client import PATIENCE, Failed
from tests.support.model_server import ModelServer
from tests.support.serve import TOKEN, Served, eventually
from tests.support.world import call


def health(server, **options):
    return httpx.get(server.url.replace("/acp", "/healthz"), **options).status_code


def test_with_no_token_one_is_made_and_printed(world):
    with Served(world, env={"NOD_SERVE_TOKEN": ""}) as server:
        name, _, token = server.printed[0].partition("=")
        assert (name, len(token)) == ("NOD_SERVE_TOKEN", 43)
        assert server.session(token=token).session
        assert httpx.post(server.url, json={}).status_code == 401


def test_commands_and_hooks_never_get_the_token(world):
    world.settings(hooks={"tool/before": [{"command": "env > hook.txt"}]})
    world.script(call("bash", command="env > command.txt"), "Done.")
    with Served(world) as server:
        server.session().prompt()
        assert TOKEN.encode() not in Path(f"/proc/{server.process.pid}/environ").read_bytes()
    for name in ("hook.txt", "command.txt"):
        assert "PATH=" in (seen := (world.workspace / name).read_text())
        assert TOKEN not in seen


def test_off_loopback_it_needs_tls_or_the_operators_word(world):
    refused = world.run("serve", "--listen", "0.0.0.0:0")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "needs TLS" in refused.stderr
    with pytest.raises(RuntimeError, match="at least 16 characters"):
        Served(world, "--behind-proxy", env={"NOD_SERVE_TOKEN": "guessable"})
    with Served(world, "--behind-proxy", listen="0.0.0.0:0") as server:
        assert server.url.startswith("http://0.0.0.0:")


def test_a_store_that_cannot_be_reached_stops_the_start(world):
    no_socket = f"postgresql:///nod?host={world.user_home}"
    with pytest.raises(RuntimeError, match=r"^nod: .*(?i:database|postgres)"):
        Served(world, env={"NOD_STORE": no_socket})


def test_tls_from_end_to_end(world):
    certificate, key = world.root / "cert.pem", world.root / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=nod"
    more = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*shlex.split(request), *more], check=True, capture_output=True)
    world.script("Hello.")
    with Served(world, "--tls-cert", certificate, "--tls-key", key) as server:
        assert health(server, verify=ssl.create_default_context(cafile=certificate)) == 200
        world.env["NOD_SERVE_TOKEN"] = TOKEN
        assert "not trusted" in world.run("connect", server.url).stderr
        world.env["SSL_CERT_FILE"] = str(certificate)
        assert world.session("connect", server.url).prompt() == "end_turn"


@pytest.mark.parametrize("transport", ["ws", "http"])
def test_sigterm_refuses_new_prompts_and_lets_a_running_turn_finish(world, transport):
    world.script(call("bash", command="touch made"), "Done.")
    with Served(world) as server:
        running, other = server.session(transport), server.session(transport)
        running.handlers["session/request_permission"] = lambda _: None
        prompt = running.start_prompt()
        asked = running.until(lambda each: each.get("method") == "session/request_permission")
        server.process.terminate()
        eventually(lambda: health(server) == 503)
        with pytest.raises(Failed, match="is stopping"):
            other.prompt()
        allowed = {"outcome": {"outcome": "selected", "optionId": "allow"}}
        running.send({"id": asked["id"], "result": allowed})
        assert running.finish(prompt)["stopReason"] == "end_turn"
        assert server.process.wait() == 0
    assert world.record(running.session)[-1]["kind"] == "turn/end"
    assert server.log.read_text() == ""


@pytest.mark.parametrize("ending", ["end_turn", "cancelled"])
def test_after_sigterm_a_v2_client_hears_how_its_turn_ended(world, ending):
    world.script(call("bash", command="touch made"), "Done.")
    with Served(world, "--v2") as server:
        running, other = server.session("v2"), server.session("v2")
        running.say()
        asked = running.question()
        server.process.terminate()
        eventually(lambda: health(server) == 503)
        with pytest.raises(Failed, match="is stopping"):
            other.say()
        running.answer(asked) if ending == "end_turn" else server.process.terminate()
        assert running.idle() == ending
        assert server.process.wait() == 0
    assert world.record(running.session, "turn/end")[0]["stop_reason"] == ending


def test_sockets_with_no_token_make_way_for_users(world):
    world.script("Hello.", "Hello.", "Hello.")
    with Served(world, "--max-connections", "3") as server, ExitStack() as sockets:
        clients = [server.session("ws"), server.session("http")]
        address = "127.0.0.1", httpx.URL(server.url).port
        idle = [
            sockets.enter_context(socket.create_connection(address, PATIENCE)) for _ in range(80)
        ]
        assert idle[0].recv(1) == b""
        assert [each.prompt() for each in (*clients, server.session())] == ["end_turn"] * 3


@pytest.mark.parametrize("flags", [["--grace-seconds", "0.2"], []], ids=["grace", "second signal"])
def test_a_turn_that_outlasts_the_grace_period_is_cancelled_and_recorded(world, flags):
    model = ModelServer({"text": ["So far", threading.Event()]})
    with model.serving(world), Served(world, "--grace-seconds", "600", *flags) as server:
        client = server.session()
        prompt = client.start_prompt()
        client.until_update(sessionUpdate="agent_message_chunk")
        server.process.terminate()
        if not flags:
            server.process.send_signal(signal.SIGINT)
        assert client.finish(prompt)["stopReason"] == "cancelled"
        assert server.process.wait() == 0
    assert world.record(client.session, "turn/end")[0]["stop_reason"] == "cancelled"
    assert "So far" in json.dumps(world.record(client.session))


@pytest.mark.parametrize("idle_seconds", ["600", "0.2"])
def test_a_job_keeps_a_session_open_for_a_while(world, idle_seconds):
    job = "until [ -e go ]; do sleep 0.05; done; touch finished"
    world.script(call("bash", command=job, run_in_background=True), "Started.")
    with Served(world, "--idle-seconds", idle_seconds) as server:
        client, jobless = server.session(), server.session()
        client.prompt()
        client.drop()
        jobless.drop()
        eventually(lambda: not server.holds(jobless.session))
        if idle_seconds == "600":
            world.write("go", "")
            eventually((world.workspace / "finished").exists)
        eventually(lambda: not server.holds(client.session))
