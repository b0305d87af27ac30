"""What real agents do to clients, inside the protocol and out of it."""

import anyio

from nod_conformance.core import samples
from nod_conformance.core.probe import Probes
from nod_conformance.core.turn import Silence, Turn, expect
from nod_protocol import ErrorCode

probes = Probes()

FLOOD = 10_000

_MIB = 1024 * 1024


@probes("transport-stderr")
async def noisy_stderr(turn: Turn) -> None:
    async with turn.survived():
        turn.wire.note("The agent writes 2 MiB to standard error.")
        with anyio.move_on_after(turn.host.patience) as scope:
            await turn.host.log(2 * _MIB)
        if scope.cancelled_caught:
            raise Silence("The agent is blocked, because nothing reads its standard error.")


@probes("jsonrpc-id-string")
async def string_id(turn: Turn) -> None:
    await _answers_with(turn, "request one")


@probes("jsonrpc-id-zero")
async def zero_id(turn: Turn) -> None:
    await _answers_with(turn, 0)


@probes("jsonrpc-id-reused")
async def reused_id(turn: Turn) -> None:
    theirs = turn.prompt.body["id"]
    await _answers_with(turn, 77, 77, *([theirs] if type(theirs) in (int, str) else []))


async def _answers_with(turn: Turn, *ids: str | int) -> None:
    await turn.control()
    for id_ in ids:
        echoed = (await turn.answer(turn.ping(id_))).body.get("id")
        expect(echoed == id_, f"The answer's id is {echoed!r}.")


@probes("schema-future-fields")
async def unknown_field(turn: Turn) -> None:
    plain = await turn.control()
    answer = await turn.answer(turn.ping(fieldOfALaterVersion=True))
    expect(answer.code == plain.code, "A request was answered differently once it had the field.")


@probes("update-unknown-kind")
async def unknown_kind(turn: Turn) -> None:
    async with turn.survived():
        turn.update(samples.update("kind_of_a_later_version", value=1))


@probes("update-unknown-tool-call")
async def unknown_tool_call(turn: Turn) -> None:
    async with turn.survived():
        turn.update(samples.tool_update("never-announced", status="completed"))


@probes("elicitation-unadvertised-mode", needs="elicitation")
async def unknown_mode(turn: Turn) -> None:
    request = turn.start("elicitation/create", mode="_nod/no_such_mode", message="Dismiss this.")
    answer = await turn.answer(request, from_user=True)
    expect(answer.code == ErrorCode.INVALID_PARAMS, "The client answered in another way.")


@probes("transport-fragments")
async def fragments(turn: Turn) -> None:
    def cuts(line: bytes) -> list[int]:
        inside = line.index("🌍".encode())
        return [1, inside + 1, inside + 3, len(line) - 1]

    await turn.control()
    request = await turn.wire.in_pieces(lambda: turn.ping(_meta={"text": "🌍"}), cuts)
    turn.wire.note("The request left in five writes.")
    await turn.answer(request)


@probes("transport-separators")
async def unicode_line_separators(turn: Turn) -> None:
    await turn.control()
    await turn.answer(turn.ping(_meta={"text": "one\u2028two\u2029three\x85four"}))


@probes("transport-stray-output")
async def stray_output(turn: Turn) -> None:
    async with turn.survived():
        turn.wire.write(b"Warning: a library printed this.")


@probes("transport-large-line")
async def large_line(turn: Turn) -> None:
    await turn.control()
    await turn.answer(turn.ping(_meta={"padding": "x" * 2 * _MIB}))


@probes("update-flood")
async def flood(turn: Turn) -> None:
    await turn.control()
    marks = []
    # Each mark has the full patience, since this is no test of speed.
    for _ in range(FLOOD // 100):
        turn.update(*[samples.chunk(". ")] * 99, samples.chunk("\n\n"))
        marks.append(turn.ping())
    for mark in marks:
        await turn.answer(mark)
