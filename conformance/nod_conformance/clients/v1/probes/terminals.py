"""Probes of how terminal commands start and end."""

import os
from contextlib import suppress

from nod_conformance.clients.probes.cancel_request import expect_settled, withdrawn_permission
from nod_conformance.clients.v1 import samples
from nod_conformance.clients.v1.probes.command import WAIT, Command
from nod_conformance.core.probe import Probes
from nod_conformance.core.turn import NoResponse, Turn, expect, precondition

probes = Probes()

AFTER_CREATE = {"needs": "terminal", "after": "terminal-create"}
AFTER_ASYNC_CREATE = {"needs": "terminal", "after": "terminal-create-returns"}

# Each of these changes if a shell reads it, and none does harm there.
_SHELL_SENSITIVE_ARGS = ["two words", "", "$NOD_UNSET", "a\\b", '"quoted"', "é", "--flag=*"]


async def start_command(turn: Turn, *script: str, **params: object) -> Command:
    with precondition("start a command"):
        return await Command(turn, *script).create(**params)


async def _script_output(turn: Turn, script: str, **params: object) -> list[str]:
    """The lines that `script` prints, read from a file instead of through the client."""
    command = await Command(turn, f'{script} >"$notes"').create(**params)
    expect(await command.has_ended(), "The command did not end.")
    written = command.notes.read_bytes() if command.notes.exists() else b""
    return written.decode(errors="backslashreplace").splitlines()


@probes("terminal-create", needs="terminal")
async def create(turn: Turn) -> None:
    await Command(turn).create()


@probes("terminal-create-returns", **AFTER_CREATE)
async def create_does_not_wait(turn: Turn) -> None:
    await Command(turn, WAIT).create()


@probes("terminal-args", **AFTER_CREATE)
async def arguments(turn: Turn) -> None:
    got = await _script_output(turn, "printf '%s\\n' \"$@\"", args=_SHELL_SENSITIVE_ARGS)
    expect(got == _SHELL_SENSITIVE_ARGS, f"The command got {got}.")


@probes("terminal-env", **AFTER_CREATE)
async def environment(turn: Turn) -> None:
    values = {"NOD_FIRST": "two words=$NOD_UNSET", "NOD_SECOND": "é"}
    env = [{"name": name, "value": value} for name, value in values.items()]
    got = await _script_output(turn, 'printf \'%s\\n\' "$NOD_FIRST" "$NOD_SECOND"', env=env)
    expect(got == list(values.values()), f"The command got {got}.")


@probes("terminal-cwd", **AFTER_CREATE)
async def working_directory(turn: Turn) -> None:
    (folder := turn.folder / "a folder").mkdir()
    got = await _script_output(turn, "pwd -P", cwd=str(folder))
    expect(got == [os.path.realpath(folder)], f"The command ran in {got}.")


@probes("terminal-default-cwd", **AFTER_CREATE)
async def default_working_directory(turn: Turn) -> None:
    got = await _script_output(turn, "pwd -P")
    expect(got == [os.path.realpath(turn.folder.parent)], f"The command ran in {got}.")


@probes("terminal-wait-concurrent", **AFTER_ASYNC_CREATE)
async def wait_does_not_block(turn: Turn) -> None:
    command = await start_command(turn, WAIT)
    async with turn.stays_responsive():
        turn.request("terminal/wait_for_exit", terminalId=command.id)


@probes("terminal-wait", **AFTER_ASYNC_CREATE)
async def wait(turn: Turn) -> None:
    command = await start_command(turn, WAIT)
    waiting = turn.request("terminal/wait_for_exit", terminalId=command.id)
    with suppress(NoResponse):
        await turn.settle()
    early = turn.connection.response_to(waiting)
    expect(not early, "The client answered while the command still ran.")
    command.resume()
    await turn.result(waiting)


@probes("terminal-exit-code", **AFTER_CREATE)
async def exit_code(turn: Turn) -> None:
    for code in (0, 7):
        command = await start_command(turn, f"exit {code}")
        with precondition("wait for a command"):
            status = await command.call("wait_for_exit")
        expect(status.get("exitCode") == code, f"The command exited with code {code}.")


@probes("terminal-exit-signal", **AFTER_CREATE)
async def exit_signal(turn: Turn) -> None:
    command = await start_command(turn, "kill -KILL $$")
    with precondition("wait for a command"):
        status = await command.call("wait_for_exit")
    expect(status.get("signal"), "SIGKILL ended the command, and the answer names no signal.")


@probes("cancel-request")
async def cancelled_request(turn: Turn) -> None:
    if not turn.supports("terminal"):
        return await withdrawn_permission(turn)
    await turn.require_responsive()
    command = await start_command(turn, WAIT)
    request = turn.request("terminal/wait_for_exit", terminalId=command.id)
    turn.connection.notify("$/cancel_request", {"requestId": request.body["id"]})
    with suppress(NoResponse):
        await turn.sync()
    command.resume()
    return await expect_settled(turn, request)


@probes("terminal-kill", **AFTER_ASYNC_CREATE)
async def kill(turn: Turn) -> None:
    command = await start_command(turn, WAIT)
    await command.call("kill")
    expect(await command.has_ended(), "The client answered, but the command still runs.")


@probes("terminal-kill-wait", needs="terminal", after="terminal-kill")
async def wait_for_a_killed_command(turn: Turn) -> None:
    """Both orders occur: an agent with a timeout waits first, and then kills."""
    command = await start_command(turn, WAIT)
    await command.call("kill")
    await command.call("wait_for_exit")
    command = await start_command(turn, WAIT)
    waiting = turn.request("terminal/wait_for_exit", terminalId=command.id)
    with precondition("kill a command while it waited for it"):
        await command.call("kill")
    await turn.result(waiting)


@probes("terminal-release", **AFTER_ASYNC_CREATE)
async def release(turn: Turn) -> None:
    command = await start_command(turn, WAIT)
    await command.release()
    expect(await command.has_ended(), "The client answered, but the command still runs.")


@probes("terminal-released-invalid", **AFTER_CREATE)
async def use_after_release(turn: Turn) -> None:
    command = await start_command(turn)
    id_ = command.id
    with precondition("release a terminal"):
        await command.release()
    answer = await turn.send("terminal/output", terminalId=id_)
    expect(answer.is_error, "The client still serves the terminal.")


@probes("terminal-embedded", **AFTER_CREATE)
async def embedded(turn: Turn) -> None:
    command, call = await start_command(turn, "echo A line for the screen"), turn.vary.id("call")
    content = [{"type": "terminal", "terminalId": command.id}]
    async with turn.stays_responsive():
        turn.update(samples.tool_call(call, "Print a line", "execute", content=content))
        turn.update(samples.tool_update(call, status="completed"))


@probes("terminal-missing-command", **AFTER_CREATE)
async def missing_command(turn: Turn) -> None:
    answer = await turn.send("terminal/create", command=str(turn.folder / "absent"))
    if not answer.is_error:
        terminal = {"terminalId": answer.result.get("terminalId")}
        ending = await turn.send("terminal/wait_for_exit", **terminal)
        await turn.send("terminal/release", **terminal)
        expect(ending.result.get("exitCode") != 0, "The client reported success.")
