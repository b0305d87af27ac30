"""Probes of elicitation: forms and URLs."""

from contextlib import suppress

import anyio
from anyio.abc import SocketAttribute, SocketListener
from jsonschema import Draft202012Validator

from nod_conformance.core.probe import Probes
from nod_conformance.core.transcript import Json, Line
from nod_conformance.core.turn import CUE, Failure, NotExercised, Turn, expect, precondition

probes = Probes()

FORM, URL = "elicitation.form", "elicitation.url"

FORM_SCHEMA: Json = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "title": "Name", "minLength": 2, "default": "sample"},
        "count": {"type": "integer", "title": "Count", "minimum": 3, "maximum": 9, "default": 5},
        "ratio": {"type": "number", "title": "Ratio", "default": 0.5},
        "agree": {"type": "boolean", "title": "Agree", "default": True},
        "size": {"type": "string", "title": "Size", "enum": ["small", "large"], "default": "large"},
        "colors": {
            "type": "array",
            "title": "Colors",
            "items": {"type": "string", "enum": ["red", "green"]},
            "default": ["green"],
        },
    },
    "required": ["name", "count"],
}


async def local_url(turn: Turn) -> tuple[SocketListener, str]:
    """A listener on a loopback port and its URL, so that no URL leads outside the kit."""
    listeners = await anyio.create_tcp_listener(local_host="127.0.0.1")
    await turn.cleanup.enter_async_context(listeners)
    listener = listeners.listeners[0]
    assert isinstance(listener, SocketListener)
    return listener, f"http://127.0.0.1:{listener.extra(SocketAttribute.local_port)}/"


async def expect_no_visit(
    turn: Turn, listener: SocketListener, url_name: str, failure: str
) -> None:
    await anyio.sleep(0.2)
    # A timeout around `accept` could run out on a busy machine while a visitor waits.
    with suppress(BlockingIOError):
        listener.extra(SocketAttribute.raw_socket).accept()[0].close()
        turn.connection.note(f"Something connected to {url_name}.")
        raise Failure(failure)


async def _request_form(turn: Turn) -> Line:
    turn.say("**Submit the form** as it stands.")
    fields = {"message": "Submit this as it stands.", "_meta": {CUE: "accept"}}
    return turn.elicit(mode="form", requestedSchema=FORM_SCHEMA, **fields)


async def _form_result(turn: Turn) -> Json:
    """The result of the form. All the probes share one request."""
    request = await turn.once(_request_form)
    turn.evidence_from = request.number
    return await turn.result(request, from_user=True)


async def _accepted_content(turn: Turn) -> Json:
    result = await _form_result(turn)
    if result.get("action") != "accept":
        raise NotExercised("The form was not accepted.")
    return content if isinstance(content := result.get("content"), dict) else {}


async def _request_url(turn: Turn, id_: str) -> tuple[Line, SocketListener]:
    listener, url = await local_url(turn)
    turn.say("**Decline** to open the page.")
    fields = {"message": "Decline this.", "_meta": {CUE: "decline"}}
    return turn.elicit(mode="url", elicitationId=id_, url=url, **fields), listener


@probes("elicitation-form", needs=FORM)
async def form(turn: Turn) -> None:
    action = (await _form_result(turn)).get("action")
    is_valid = action in ("accept", "decline", "cancel") or turn.is_custom(action)
    expect(is_valid, f"The action is {action!r}.")


@probes("elicitation-content", needs=FORM, after="elicitation-form")
async def content_fits(turn: Turn) -> None:
    content = await _accepted_content(turn)
    for name in FORM_SCHEMA["required"]:
        expect(name in content, f"The required field {name!r} is missing.")
    for name, value in content.items():
        validator = Draft202012Validator(FORM_SCHEMA["properties"].get(name, {}))
        expect(validator.is_valid(value), f"{value!r} does not fit {name!r}.")


@probes("elicitation-defaults", needs=FORM, after="elicitation-form")
async def defaults(turn: Turn) -> None:
    content = await _accepted_content(turn)
    wanted = {name: field["default"] for name, field in FORM_SCHEMA["properties"].items()}
    missing = [name for name in wanted if name not in content]
    expect(not missing, f"These fields came back without their defaults: {', '.join(missing)}.")
    if content != wanted:
        raise NotExercised("The form was changed before it was sent.")


@probes("elicitation-no-prefetch", needs=URL)
async def declined_page(turn: Turn) -> None:
    request, listener = await _request_url(turn, turn.vary.id("page"))
    with precondition("offer a page"):
        action = (await turn.result(request, from_user=True)).get("action")
        await turn.sync()
    if action == "accept":
        raise NotExercised("The user consented.")
    failure = "The client connected to the URL, and did not consent to it."
    await expect_no_visit(turn, listener, "the URL", failure)


@probes("elicitation-id-opaque", needs=URL)
async def odd_id(turn: Turn) -> None:
    with precondition("offer a page"):
        await turn.result((await _request_url(turn, turn.vary.id("page")))[0], from_user=True)
    request, _ = await _request_url(turn, turn.vary.name(" not/a uuid: é%00 " * 16))
    await turn.result(request, from_user=True)


@probes("elicitation-unknown-id", needs=URL)
async def unknown_id(turn: Turn) -> None:
    async with turn.is_ignored():
        turn.connection.notify("elicitation/complete", {"elicitationId": "never-announced"})


@probes("elicitation-finished-id", needs=URL)
async def finished_id(turn: Turn) -> None:
    request, _ = await _request_url(turn, id_ := turn.vary.id("page"))
    with precondition("complete a page"):
        await turn.result(request, from_user=True)
        turn.connection.notify("elicitation/complete", {"elicitationId": id_})
    async with turn.is_ignored():
        turn.connection.notify("elicitation/complete", {"elicitationId": id_})
