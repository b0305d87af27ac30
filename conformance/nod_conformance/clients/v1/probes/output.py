"""Probes of terminal output and its truncation."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import anyio

from nod_conformance.clients.v1.probes.command import WAIT, Command
from nod_conformance.clients.v1.probes.terminals import (
    AFTER_ASYNC_CREATE,
    AFTER_CREATE,
    start_command,
)
from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import dig
from nod_conformance.core.turn import NotExercised, Turn, expect, precondition

probes = Probes()

AFTER_OUTPUT = {"needs": "terminal", "after": "terminal-output"}
AFTER_LIVE_OUTPUT = {"needs": "terminal", "after": "terminal-output-live"}
AFTER_TRUNCATION = {"needs": "terminal", "after": "terminal-truncation-start"}

MAX_OUTPUT_BYTES = 50
_NUMBERS = "".join(f"{n:03}." for n in range(50))


@dataclass(frozen=True)
class _Output:
    text: str
    truncated: object
    status: object


async def _poll(turn: Turn, command: Command, is_enough: Callable[[_Output], object]) -> _Output:
    """Poll `terminal/output` until `is_enough` holds, or no more output can be expected."""
    deadline, pause = anyio.current_time() + turn.patience, 0.01
    after_exit = math.inf
    while True:
        is_last = anyio.current_time() > min(deadline, after_exit)
        result = await command.call("output")
        text = str(result.get("output", "")).replace("\r\n", "\n")  # A pseudo-terminal adds these.
        output = _Output(text, result.get("truncated"), result.get("exitStatus"))
        if is_last or is_enough(output):
            return output
        if output.status:
            after_exit = min(after_exit, anyio.current_time() + turn.patience / 5)
        await anyio.sleep(pause := min(pause * 2, turn.patience / 10))


async def _expect_output(turn: Turn, command: Command, words: str) -> _Output:
    output = await _poll(turn, command, lambda output: words in output.text)
    expect(words in output.text, f"The command printed {words!r}, which is not in the output.")
    return output


async def _truncated(turn: Turn, printed: str, limit: int = MAX_OUTPUT_BYTES) -> _Output:
    command = await start_command(turn, f"printf %s '{printed}'", outputByteLimit=limit)
    with precondition("read a command's output"):
        return await _poll(turn, command, lambda output: output.text.endswith(printed[-4:]))


@probes("terminal-output", **AFTER_CREATE)
async def output(turn: Turn) -> None:
    await _expect_output(turn, await start_command(turn, "echo one", "echo two"), "one\ntwo")


@probes("terminal-stderr", **AFTER_OUTPUT)
async def standard_error(turn: Turn) -> None:
    await _expect_output(turn, await start_command(turn, "echo a warning >&2"), "a warning")


@probes("terminal-status-exited", **AFTER_OUTPUT)
async def status_of_a_finished_command(turn: Turn) -> None:
    command = await start_command(turn, "exit 0")
    status = (await _poll(turn, command, lambda output: output.status)).status
    expect(dig(status, "exitCode") == 0, "The command exited with code 0, which is not shown.")
    await command.release()


@probes("terminal-status-running", **AFTER_ASYNC_CREATE)
async def status_of_a_running_command(turn: Turn) -> None:
    command = await start_command(turn, WAIT)
    with precondition("read a command's output"):
        status = (await command.call("output")).get("exitStatus")
    expect(status is None, "The answer has an exitStatus while the command still runs.")


@probes("terminal-output-live", **AFTER_OUTPUT)
async def live_output(turn: Turn) -> None:
    await _expect_output(turn, await start_command(turn, "echo so far", WAIT), "so far")


@probes("terminal-separate", **AFTER_LIVE_OUTPUT)
async def two_terminals(turn: Turn) -> None:
    first = await start_command(turn, "echo first", WAIT)
    second = await start_command(turn, "echo second", WAIT)
    expect(first.id != second.id, "Both terminals have one id.")
    of_second = (await _expect_output(turn, second, "second")).text
    of_first = (await _expect_output(turn, first, "first")).text
    expect("first" not in of_second and "second" not in of_first, "Their output is mixed.")


@probes("terminal-kill-keeps", **AFTER_LIVE_OUTPUT)
async def output_after_kill(turn: Turn) -> None:
    command = await start_command(turn, "echo last words", WAIT)
    with precondition("kill a command that has printed"):
        await _expect_output(turn, command, "last words")
        await command.call("kill")
    await _expect_output(turn, command, "last words")
    await command.release()


@probes("terminal-split-character", **AFTER_LIVE_OUTPUT)
async def character_in_two_writes(turn: Turn) -> None:
    command = await start_command(turn, r"printf 'price \342\202'", WAIT, r"printf '\254 5\n'")
    await _poll(turn, command, lambda output: "price" in output.text)
    command.resume()
    await _expect_output(turn, command, "price € 5")


@probes("terminal-truncation-start", **AFTER_OUTPUT)
async def keeps_the_end(turn: Turn) -> None:
    kept = (await _truncated(turn, _NUMBERS)).text
    expect(len(kept) <= MAX_OUTPUT_BYTES, f"The output has {len(kept)} bytes, past the limit.")
    expect(kept and _NUMBERS.endswith(kept), f"What is kept is not the end, {_NUMBERS[-12:]!r}.")


@probes("terminal-truncation-flag", **AFTER_TRUNCATION)
async def says_when_it_dropped(turn: Turn) -> None:
    expect((await _truncated(turn, _NUMBERS)).truncated, "Output was dropped, unannounced.")
    expect(not (await _truncated(turn, "short")).truncated, "Nothing was dropped.")


@probes("terminal-truncation-bytes", **AFTER_TRUNCATION)
async def counts_bytes(turn: Turn) -> None:
    size = len((await _truncated(turn, "é" * 100)).text.encode(errors="replace"))
    expect(size <= MAX_OUTPUT_BYTES, f"The output has {size} bytes, past the limit.")


@probes("terminal-truncation-boundary", **AFTER_OUTPUT)
async def keeps_characters_whole(turn: Turn) -> None:
    """The limits leave one, two and three bytes of a character over."""
    for character, limit in (("é", 49), ("€", 50), ("🌍", 51)):
        printed = character * 100
        kept = (await _truncated(turn, printed, limit)).text
        if kept in ("", printed):
            raise NotExercised("The client kept all of the output, or none.")
        expect(set(kept) == {character}, f"The output has more than whole {character} signs.")
