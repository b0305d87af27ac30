import json
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest

from nod.acp import spawn
from nod_protocol.acp import v1

STUB = Path(__file__).with_name("stub_agent.py")


class Listener(v1.BaseClient):
    """Keeps what the stub says, and leaves every permission request open."""

    def __init__(self):
        self.heard = []
        self.asked = anyio.Event()
        self.spoke = anyio.Event()

    async def session_update(self, params):
        if isinstance(params.update, v1.AgentMessageChunk):
            self.heard.append(json.loads(params.update.content.text))
            self.spoke.set()

    async def request_permission(self, params):
        self.asked.set()
        await anyio.sleep_forever()

    async def run(self, code):
        """Have the stub run `code`, and give the last thing that it said."""
        await self.agent.prompt(
            v1.PromptRequest(session_id="s", prompt=[v1.TextContent(text=code)])
        )
        return self.heard[-1] if self.heard else None

    async def ask(self, method, **params):
        return await self.run(f"say(ask({method!r}, **{params!r}))")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "my project").mkdir()
    return tmp_path / "my project"


@pytest.fixture
def stub(project):
    @asynccontextmanager
    async def start(hello=None, **options):
        client = Listener()
        command = [sys.executable, "-S", STUB, json.dumps(hello or {})]
        async with spawn(client, command, **options) as client.agent:
            await client.agent.new_session(v1.NewSessionRequest(cwd=str(project), mcp_servers=[]))
            yield client

    return start


@pytest.fixture
def has_ended():
    async def wait(pid):
        with anyio.fail_after(30):
            while True:
                state = await anyio.run_process(["ps", "-o", "stat=", "-p", str(pid)], check=False)
                if state.stdout.strip()[:1] in (b"", b"Z"):
                    return True

    return wait
