"""Probes of a permission request's subject and option kinds. The kit runs nothing."""

from functools import partial

from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import Json, dig
from nod_conformance.core.turn import Turn, expect

probes = Probes()


async def _expect_outcome(turn: Turn, **fields: object) -> None:
    params: Json = {"title": "Choose any option", "options": turn.permission_options(), **fields}
    request = turn.request("session/request_permission", **params)
    kind = dig(await turn.result(request, from_user=True), "outcome.outcome")
    expect(isinstance(kind, str), "The answer has no outcome.")


_probe = partial(probes, after="permission-answered")


@_probe("permission-no-subject")
async def no_subject(turn: Turn) -> None:
    turn.say("Five more requests follow, one by one. **Choose any option** in each.")
    await _expect_outcome(turn)
    await _expect_outcome(turn, subject=None, description="Its subject is null.")


@_probe("permission-command")
async def command(turn: Turn) -> None:
    subject = {"type": "command", "command": "true", "cwd": str(turn.folder)}
    await _expect_outcome(turn, subject=subject)


@_probe("permission-unknown-subject")
async def unknown_subject(turn: Turn) -> None:
    await _expect_outcome(turn, subject={"type": "_nod_sample", "value": 1})


@_probe("permission-unknown-kind")
async def unknown_kind(turn: Turn) -> None:
    odd = {"optionId": turn.vary.id("option"), "name": "Ask later", "kind": "_nod_later"}
    await _expect_outcome(turn, options=[*turn.permission_options(), odd])
