"""Running commands through the client: how they start and end."""

import os
from contextlib import suppress

from nod_conformance.clients.probes.command import WAIT, Command
from nod_conformance.core import samples
from nod_conformance.core.probe import Probes
from nod_conformance.core.turn import Silence, Turn, expect, given
from nod_protocol import ErrorCode

probes = Probes()

RUNS = {"needs": "terminal", "after": "terminal-create"}
LINGERS = {"needs": "terminal", "after": "terminal-create-returns"}

# Each of these changes if a shell reads it, and none does harm there.
_AWKWARD = ["two words", "", "$NOD_UNSET", "a\\b", '"quoted"', "é", "--flag=*"]


async def started(turn: Turn, *script: str, **params: object) -> Command:
    with given("start a command"):
        return await Command(turn, *script).create(**params)


async def _noted(turn: Turn, script: str, **params: object) -> list[str]:
    """What a command writes down. It does not go through the client's capture of output."""
    command = await Command(turn, f'{script} >"$notes"').create(**params)
    expect(await command.has_ended(), "The command did not end.")
    noted = command.notes.read_bytes() if command.notes.exists() else b""
    return noted.decode(errors="backslashreplace").splitlines()


@probes("terminal-create", needs="terminal")
async def create(turn: Turn) -> None:
    await Command(turn).create()


@probes("terminal-create-returns", **RUNS)
async def create_does_not_wait(turn: Turn) -> None:
    await Command(turn, WAIT).create()


@probes("terminal-args", **RUNS)
async def arguments(turn: Turn) -> None:
    got = await _noted(turn, "printf '%s\\n' \"$@\"", args=_AWKWARD)
    expect(got == _AWKWARD, f"The command got {got}.")


@probes("terminal-env", **RUNS)
async def environment(turn: Turn) -> None:
    values = {"NOD_FIRST": "two words=$NOD_UNSET", "NOD_SECOND": "é"}
    env = [{"name": name, "value": value} for name, value in values.items()]
    got = await _noted(turn, 'printf \'%s\\n\' "$NOD_FIRST" "$NOD_SECOND"', env=env)
    expect(got == list(values.values()), f"The command got {got}.")


@probes("terminal-cwd", **RUNS)
async def working_directory(turn: Turn) -> None:
    (folder := turn.folder / "a folder").mkdir()
    got = await _noted(turn, "pwd -P", cwd=str(folder))
    expect(got == [os.path.realpath(folder)], f"The command ran in {got}.")


@probes("terminal-default-cwd", **RUNS)
async def default_working_directory(turn: Turn) -> None:
    got = await _noted(turn, "pwd -P")
    expect(got == [os.path.realpath(turn.folder.parent)], f"The command ran in {got}.")


@probes("terminal-wait-concurrent", **LINGERS)
async def wait_does_not_block(turn: Turn) -> None:
    command = await started(turn, WAIT)
    async with turn.survived():
        turn.start("terminal/wait_for_exit", terminalId=command.id)


@probes("terminal-wait", **LINGERS)
async def wait(turn: Turn) -> None:
    command = await started(turn, WAIT)
    waiting = turn.start("terminal/wait_for_exit", terminalId=command.id)
    with suppress(Silence):
        await turn.sync()
        await turn.sync()
    expect(not turn.wire.answer_to(waiting), "The client answered while the command still ran.")
    command.go()
    await turn.result(waiting)


@probes("terminal-exit-code", **RUNS)
async def exit_code(turn: Turn) -> None:
    for code in (0, 7):
        command = await started(turn, f"exit {code}")
        with given("wait for a command"):
            status = await command.call("wait_for_exit")
        expect(status.get("exitCode") == code, f"The command exited with code {code}.")


@probes("terminal-exit-signal", **RUNS)
async def exit_signal(turn: Turn) -> None:
    command = await started(turn, "kill -KILL $$")
    with given("wait for a command"):
        status = await command.call("wait_for_exit")
    expect(status.get("signal"), "SIGKILL ended the command, and the answer names no signal.")


@probes("cancel-request")
async def cancelled_request(turn: Turn) -> None:
    """With a terminal, the request is still open when its cancel arrives."""
    plain, command = await turn.control(), None
    if turn.offers("terminal"):
        command = await started(turn, WAIT)
        request = turn.start("terminal/wait_for_exit", terminalId=command.id)
    else:
        request = turn.ping()
    turn.wire.notify("$/cancel_request", {"requestId": request.body["id"]})
    if command:
        with suppress(Silence):
            await turn.sync()
        command.go()
    answer = await turn.answer(request)
    allowed = (None, ErrorCode.REQUEST_CANCELLED, None if command else plain.code)
    expect(answer.code in allowed, f"The client answered with error {answer.code}.")


@probes("terminal-kill", **LINGERS)
async def kill(turn: Turn) -> None:
    command = await started(turn, WAIT)
    await command.call("kill")
    expect(await command.has_ended(), "The client answered, but the command still runs.")


@probes("terminal-release", **LINGERS)
async def release(turn: Turn) -> None:
    command = await started(turn, WAIT)
    await command.release()
    expect(await command.has_ended(), "The client answered, but the command still runs.")


@probes("terminal-released-invalid", **RUNS)
async def use_after_release(turn: Turn) -> None:
    command = await started(turn)
    id_ = command.id
    with given("release a terminal"):
        await command.release()
    answer = await turn.answer(turn.start("terminal/output", terminalId=id_))
    expect(answer.is_error, "The client still serves the terminal.")


@probes("terminal-embedded", **RUNS)
async def embedded(turn: Turn) -> None:
    command, call = await started(turn, "echo A line for the screen"), turn.fresh("call")
    content = [{"type": "terminal", "terminalId": command.id}]
    async with turn.survived():
        turn.update(samples.tool_call(call, "Print a line", "execute", content=content))
        turn.update(samples.tool_update(call, status="completed"))


@probes("terminal-missing-command", **RUNS)
async def missing_command(turn: Turn) -> None:
    answer = await turn.answer(turn.start("terminal/create", command=str(turn.folder / "absent")))
    if not answer.is_error:
        terminal = {"terminalId": answer.result.get("terminalId")}
        ending = await turn.answer(turn.start("terminal/wait_for_exit", **terminal))
        await turn.answer(turn.start("terminal/release", **terminal))
        expect(ending.result.get("exitCode") != 0, "The client reported success.")
