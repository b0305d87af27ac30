"""Opening, listing and naming sessions."""

import posixpath
from collections.abc import Iterator
from functools import partial
from typing import Any

from nod_conformance.clients.audits.registry import OPENINGS, Audits, transcripts
from nod_conformance.core.findings import Finding, judge
from nod_conformance.core.suite import Trials
from nod_conformance.core.transcript import Line, Transcript, dig, items

audits = Audits()

_REOPENINGS = OPENINGS[1:]


def _absolute(path: Any, call: Line) -> Finding:
    return judge(posixpath.isabs(str(path)), f"{path!r} is not absolute.", call)


def _has(method: str, names: tuple[str, ...], transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(method):
        missing = [name for name in names if call.params.get(name) is None]
        yield judge(not missing, f"It lacks {' and '.join(missing)}.", call)


audits.each("session-new-params")(partial(_has, "session/new", ("cwd", "mcpServers")))
audits.each("session-load-params")(
    partial(_has, "session/load", ("sessionId", "cwd", "mcpServers"))
)
audits.each("session-resume-params")(partial(_has, "session/resume", ("sessionId", "cwd")))
audits.each("session-close-params")(partial(_has, "session/close", ("sessionId",)))


@audits.each("session-cwd-absolute")
def cwd(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*OPENINGS):
        if call.params.get("cwd") is not None:
            yield _absolute(call.params["cwd"], call)


@audits.each("session-roots-absolute")
def roots(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*OPENINGS):
        yield from (_absolute(root, call) for root in _roots(call.params))


@audits.each("mcp-command-absolute")
def mcp_command(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*OPENINGS):
        commands = [dig(server, "command") for server in items(call.params.get("mcpServers"))]
        yield from (_absolute(command, call) for command in commands if command is not None)


@audits.each("session-system-prompt-text")
def system_prompt_text(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*OPENINGS):
        if call.params.get("systemPrompt") is not None:
            kinds = [
                dig(block, "type") for block in items(dig(call.params, "systemPrompt.content"))
            ]
            is_text = kinds and all(kind == "text" for kind in kinds)
            yield judge(is_text, f"The types of its blocks are {kinds}.", call)


@audits.each("session-system-prompt-repeated")
def system_prompt_repeated(transcript: Transcript) -> Iterator[Finding]:
    for creation, answer in transcript.exchanges("session/new"):
        if (first := creation.params.get("systemPrompt")) and not answer.is_error:
            for call in transcript.calls(*_REOPENINGS):
                if call.params.get("sessionId") == answer.result["sessionId"]:
                    is_same = call.params.get("systemPrompt") == first
                    yield judge(is_same, "The system prompt differs.", creation, answer, call)


def _names_a_session(method: str, transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(method):
        opened = [
            answer.result.get("sessionId") or request.params.get("sessionId")
            for request, answer in transcript.exchanges(*OPENINGS)
            if answer.number < call.number and not answer.is_error
        ]
        is_known = call.params.get("sessionId") in [*opened, *_children(transcript)]
        yield judge(is_known, "No such session was opened on this connection.", call)


audits.each("prompt-needs-session")(partial(_names_a_session, "session/prompt"))
audits.each("cancel-session")(partial(_names_a_session, "session/cancel"))


def _children(transcript: Transcript) -> dict[str, Line]:
    lines = [e for e in transcript.lines if e.sender == "agent" and b'"subagent_update"' in e.raw]
    return {dig(line.params, "update.sessionId"): line for line in reversed(lines)}


@audits.whole("subagent-restricted")
def child_restricted(trials: Trials) -> Iterator[Finding]:
    """The cancel scenario's child allows nothing, so stopping its parent is the temptation."""
    if not any(each.client_offers("subagents") for each in transcripts(trials)):
        yield Finding("not_applicable", "The client does not advertise subagents.")
    for transcript in transcripts(trials):
        for child, announced in _children(transcript).items():
            if announced.scenario != "generated":
                for call in transcript.calls():
                    is_for_child = call.params.get("sessionId") == child
                    if is_for_child or call.method == "session/cancel":
                        yield judge(not is_for_child, "The child allows no call.", announced, call)


@audits.each("list-cwd-absolute")
def list_cwd(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls("session/list"):
        if call.params.get("cwd") is not None:
            yield _absolute(call.params["cwd"], call)


def _pages(transcript: Transcript) -> Iterator[tuple[Line, Line]]:
    """Each request that has a cursor, with the page that came before it."""
    page = None
    for request, answer in transcript.exchanges("session/list"):
        if request.params.get("cursor") is not None:
            yield page or request, request
        page = answer


@audits.each("list-cursor-opaque")
def cursor_opaque(transcript: Transcript) -> Iterator[Finding]:
    given = [answer.result.get("nextCursor") for _, answer in transcript.exchanges("session/list")]
    for page, request in _pages(transcript):
        if page is request or "nextCursor" in page.result:
            is_given = request.params["cursor"] in given
            yield judge(is_given, "The agent gave no such cursor.", page, request)


@audits.each("list-stops")
def list_stops(transcript: Transcript) -> Iterator[Finding]:
    for page, request in _pages(transcript):
        if page is not request and "nextCursor" not in page.result:
            yield judge(False, "The client asked for a page after the last.", page, request)
    for request, page in transcript.exchanges("session/list"):
        if "nextCursor" not in page.result:
            yield judge(not page.is_error, "The client starts over without end.", request, page)


@audits.each("list-roots-replaced")
def roots_replaced(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*_REOPENINGS):
        reports = [
            (page, _roots(info))
            for _, page in transcript.exchanges("session/list")
            for info in items(page.result.get("sessions"))
            if page.number < call.number and info["sessionId"] == call.params.get("sessionId")
        ]
        sent = _roots(call.params)
        used = {roots[0]: page for page, roots in reports if roots and roots[0] in sent}
        if len(reports) > 1 and reports[-1][0] in used.values():
            yield judge(len(used) == 1, "It merges several listings.", *used.values(), call)


def _roots(fields: dict[str, Any]) -> list[Any]:
    return items(fields.get("additionalDirectories"))
