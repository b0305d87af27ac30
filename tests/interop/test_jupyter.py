"""`nod.SyncAgent` from one cell to the next of a real Jupyter kernel."""

import json
import sys
import threading
from pathlib import Path

import anyio
import jupyter_client
import pytest
from jupyter_client.manager import start_new_async_kernel

from tests.support.model_server import ModelServer
from tests.support.world import call

FIRST_CELL = """
import nod

@nod.tool(sensitive=True)
def refund(call: nod.Call[str]) -> str:
    return call.deps

def approve(request):
    return nod.Approval(decision=input(request.tool))

agent = nod.SyncAgent(tools=[refund], on_permission=approve)
session = agent.new_session(deps="Paid")
"""


@pytest.fixture
def kernel_name(world, monkeypatch):
    """A kernel on this interpreter, with the outside packages last on its path."""
    outside = str(Path(jupyter_client.__file__).parents[1])
    start = f"import sys; sys.path.append({outside!r}); from ipykernel import kernelapp as it; "
    argv = [sys.executable, "-c", start + "it.launch_new_instance()", "-f", "{connection_file}"]
    spec = {"argv": argv, "display_name": "nod", "language": "python"}
    world.write("kernels/nod/kernel.json", json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(world.workspace))
    return "nod"


async def run_cell(client, code):
    """What it prints, or the name of its error."""
    shown = []
    reply = await client.execute_interactive(
        code,
        output_hook=lambda message: shown.append(message["content"].get("text", "")),
        stdin_hook=lambda message: client.input("allow"),
        allow_stdin=True,
        stop_on_error=False,
    )
    return reply["content"].get("ename") or "".join(shown)


async def test_a_session_outlasts_its_cell_and_an_interrupt(world, kernel_name):
    async def interrupt():
        await anyio.to_thread.run_sync(server.wait_for_requests, 1)
        await kernel.interrupt_kernel()

    held = {"text": ["Begun", threading.Event()]}
    with ModelServer(held, call("refund"), "Done").serving(world) as server:
        kernel, client = await start_new_async_kernel(
            kernel_name=kernel_name, cwd=world.workspace, env=world.env
        )
        try:
            assert await run_cell(client, FIRST_CELL) == ""
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(interrupt)
                stopped = await run_cell(client, "list(turn := session.stream('Hi'))")
            assert stopped == "KeyboardInterrupt"
            assert await run_cell(client, "print(session.prompt('Pay').calls[0].text)") == "Paid\n"
            assert await run_cell(client, "agent.close(); print(len(session.turns))") == "2\n"
        finally:
            client.stop_channels()
            await kernel.shutdown_kernel(now=True)
