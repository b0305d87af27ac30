"""Probes with methods and metadata that the client does not know."""

from nod_conformance.core.probe import Probes
from nod_conformance.core.turn import Turn, expect
from nod_protocol import ErrorCode

probes = Probes()

UNKNOWN_METHOD = "_nod/no_such_method"
_META = {"_meta": {"example.org/note": {"list": [1, None, "é"]}}}


@probes("extension-meta-accepted")
async def meta_everywhere(turn: Turn) -> None:
    baseline = await turn.require_responsive()
    update = turn.chunk("") | _META
    update["content"] |= _META
    turn.connection.send_updates(turn.session_id, update, **_META)
    answer = await turn.response(turn.ping(None, **_META))
    expect(answer.code == baseline.code, "A request was answered differently once it had _meta.")
    await turn.sync()


@probes("extension-notification-ignored")
async def unknown_notification(turn: Turn) -> None:
    async with turn.is_ignored():
        turn.connection.notify("_nod/no_such_notification", {"sessionId": turn.session_id})


@probes("extension-request-answered")
async def custom_request(turn: Turn) -> None:
    await turn.send(UNKNOWN_METHOD)


@probes("extension-method-not-found", after="extension-request-answered")
async def unknown_method(turn: Turn) -> None:
    answer = await turn.send(UNKNOWN_METHOD)
    got = f"error {answer.code}" if answer.is_error else "a result"
    expect(answer.code == ErrorCode.METHOD_NOT_FOUND, f"The client answered with {got}.")
