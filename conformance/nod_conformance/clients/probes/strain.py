"""Robustness probes: unusual ids, unknown kinds, large or broken lines, and floods."""

import anyio

from nod_conformance.core.probe import Probes
from nod_conformance.core.turn import NoResponse, Turn, expect
from nod_protocol import ErrorCode

probes = Probes()

FLOOD_UPDATES = 10_000

_MIB = 1024 * 1024


@probes("transport-stderr")
async def noisy_stderr(turn: Turn) -> None:
    async with turn.stays_responsive():
        turn.connection.note("The agent writes 2 MiB to standard error.")
        with anyio.move_on_after(turn.patience) as scope:
            await turn.harness.write_stderr(2 * _MIB)
        if scope.cancelled_caught:
            raise NoResponse("The agent is blocked, because nothing reads its standard error.")


@probes("jsonrpc-id-string")
async def string_id(turn: Turn) -> None:
    await _expect_ids_echoed(turn, "request one", "78")


@probes("jsonrpc-id-zero")
async def zero_id(turn: Turn) -> None:
    await _expect_ids_echoed(turn, 0)


@probes("jsonrpc-id-reused")
async def reused_id(turn: Turn) -> None:
    client_id = turn.prompt.body["id"]
    await _expect_ids_echoed(turn, 77, 77, *([client_id] if type(client_id) in (int, str) else []))


async def _expect_ids_echoed(turn: Turn, *ids: str | int) -> None:
    await turn.require_responsive()
    for id_ in ids:
        echoed = (await turn.expect_served(turn.ping(id_))).body.get("id")
        expect(echoed == id_, f"The answer's id is {echoed!r}.")


@probes("schema-future-fields")
async def unknown_field(turn: Turn) -> None:
    baseline = await turn.require_responsive()
    code = (await turn.response(turn.ping(fieldOfALaterVersion=True))).code
    expect(code == baseline.code, "A request was answered differently once it had the field.")


@probes("update-unknown-kind")
async def unknown_kind(turn: Turn) -> None:
    async with turn.stays_responsive():
        turn.update({"sessionUpdate": "kind_of_a_later_version", "value": 1})


@probes("update-unknown-tool-call")
async def unknown_tool_call(turn: Turn) -> None:
    async with turn.stays_responsive():
        call = {"toolCallId": "never-announced", "status": "completed"}
        turn.update({"sessionUpdate": "tool_call_update", **call})


@probes("elicitation-unadvertised-mode", needs="elicitation")
async def unknown_mode(turn: Turn) -> None:
    request = turn.elicit(mode="_nod/no_such_mode", message="Dismiss this.")
    answer = await turn.response(request, from_user=True)
    expect(answer.code == ErrorCode.INVALID_PARAMS, "The client answered in another way.")


@probes("transport-fragments")
async def fragments(turn: Turn) -> None:
    def cuts(line: bytes) -> list[int]:
        inside = line.index("🌍".encode())
        return [1, inside + 1, inside + 3, len(line) - 1]

    await turn.require_responsive()
    request = await turn.connection.send_split(lambda: turn.ping(_meta={"text": "🌍"}), cuts)
    turn.connection.note("The request left in five writes.")
    await turn.expect_served(request)


@probes("transport-separators")
async def unicode_line_separators(turn: Turn) -> None:
    await turn.require_responsive()
    await turn.expect_served(turn.ping(_meta={"text": "one\u2028two\u2029three\x85four"}))


@probes("transport-stray-output")
async def stray_output(turn: Turn) -> None:
    async with turn.stays_responsive():
        turn.connection.write(b"Warning: a library printed this.")


@probes("transport-large-line")
async def large_line(turn: Turn) -> None:
    await turn.require_responsive()
    await turn.expect_served(turn.ping(_meta={"padding": "x" * 2 * _MIB}))


@probes("update-flood")
async def flood(turn: Turn) -> None:
    await turn.require_responsive()
    pings = []
    # Each ping gets the full patience, since this is not a test of speed.
    for _ in range(FLOOD_UPDATES // 100):
        turn.update(*[turn.chunk(". ")] * 99, turn.chunk("\n\n"))
        pings.append(turn.ping())
    for ping in pings:
        await turn.expect_served(ping)
