"""Audits of how sessions are opened, listed and referred to."""

import posixpath
from collections.abc import Iterator
from functools import partial
from typing import Any

from nod_conformance.clients.audits.registry import Audits, transcripts
from nod_conformance.core.agent import OPEN_METHODS
from nod_conformance.core.findings import Finding, judge
from nod_conformance.core.suite import Trials
from nod_conformance.core.transcript import Line, Transcript, as_list, dig

audits = Audits()

_REOPEN_METHODS = OPEN_METHODS[1:]


def _judge_absolute(path: Any, call: Line) -> Finding:
    return judge(posixpath.isabs(str(path)), f"{path!r} is not absolute.", call)


def _has_params(method: str, names: list[str], transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(method):
        missing = [name for name in names if call.params.get(name) is None]
        yield judge(not missing, f"It lacks {' and '.join(missing)}.", call)


for id_, method, *names in [
    ("session-new-params", "session/new", "cwd", "mcpServers"),
    ("session-load-params", "session/load", "sessionId", "cwd", "mcpServers"),
    ("session-resume-params", "session/resume", "sessionId", "cwd"),
    ("session-close-params", "session/close", "sessionId"),
]:
    audits.per_transcript(id_)(partial(_has_params, method, names))


def _cwd_is_absolute(methods: tuple[str, ...], transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*methods):
        if call.params.get("cwd") is not None:
            yield _judge_absolute(call.params["cwd"], call)


audits.per_transcript("session-cwd-absolute")(partial(_cwd_is_absolute, OPEN_METHODS))
audits.per_transcript("list-cwd-absolute")(partial(_cwd_is_absolute, ("session/list",)))


@audits.per_transcript("session-roots-absolute")
def roots(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*OPEN_METHODS):
        yield from (_judge_absolute(root, call) for root in _roots(call.params))


@audits.per_transcript("mcp-command-absolute")
def mcp_command(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*OPEN_METHODS):
        commands = [dig(server, "command") for server in as_list(call.params.get("mcpServers"))]
        yield from (_judge_absolute(command, call) for command in commands if command is not None)


@audits.per_transcript("session-system-prompt-text")
def system_prompt_text(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*OPEN_METHODS):
        if call.params.get("systemPrompt") is not None:
            blocks = as_list(dig(call.params, "systemPrompt.content"))
            kinds = [dig(block, "type") for block in blocks]
            is_text = kinds and all(kind == "text" for kind in kinds)
            yield judge(is_text, f"The types of its blocks are {kinds}.", call)


@audits.per_transcript("session-system-prompt-repeated")
def system_prompt_repeated(transcript: Transcript) -> Iterator[Finding]:
    for creation, answer in transcript.exchanges("session/new"):
        if (first := creation.params.get("systemPrompt")) and not answer.is_error:
            for call in transcript.calls(*_REOPEN_METHODS):
                if call.params.get("sessionId") == answer.result["sessionId"]:
                    is_same = call.params.get("systemPrompt") == first
                    yield judge(is_same, "The system prompt differs.", creation, answer, call)


def _uses_open_session(method: str, transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(method):
        opened = [
            answer.result.get("sessionId") or request.params.get("sessionId")
            for request, answer in transcript.exchanges(*OPEN_METHODS)
            if answer.number < call.number and not answer.is_error
        ]
        is_known = call.params.get("sessionId") in [*opened, *children(transcript)]
        yield judge(is_known, "No such session was opened on this connection.", call)


audits.per_transcript("prompt-needs-session")(partial(_uses_open_session, "session/prompt"))
audits.per_transcript("cancel-session")(partial(_uses_open_session, "session/cancel"))


def children(transcript: Transcript) -> dict[str, Line]:
    """The line that announced each child session, by its id."""
    lines = [e for e in transcript.lines if e.sender == "agent" and b'"subagent_update"' in e.raw]
    return {str(dig(line.params, "update.sessionId")): line for line in reversed(lines)}


@audits.across_trials("subagent-restricted", needs="subagents")
def child_restricted(trials: Trials) -> Iterator[Finding]:
    """The cancel scenario's child accepts no calls, so only its parent may be cancelled."""
    for transcript in transcripts(trials):
        for child, announced in children(transcript).items():
            if announced.scenario != "generated":
                for call in transcript.calls():
                    is_for_child = call.params.get("sessionId") == child
                    if is_for_child or call.method == "session/cancel":
                        yield judge(not is_for_child, "The child allows no call.", announced, call)


def _pages(transcript: Transcript) -> Iterator[tuple[Line, Line]]:
    """Each request that has a cursor, with the page that came before it."""
    page = None
    for request, answer in transcript.exchanges("session/list"):
        if request.params.get("cursor") is not None:
            yield page or request, request
        page = answer


@audits.per_transcript("list-cursor-opaque")
def cursor_opaque(transcript: Transcript) -> Iterator[Finding]:
    given = [answer.result.get("nextCursor") for _, answer in transcript.exchanges("session/list")]
    for page, request in _pages(transcript):
        if page is request or "nextCursor" in page.result:
            is_given = request.params["cursor"] in given
            yield judge(is_given, "The agent gave no such cursor.", page, request)


@audits.per_transcript("list-stops")
def list_stops(transcript: Transcript) -> Iterator[Finding]:
    for page, request in _pages(transcript):
        if page is not request and "nextCursor" not in page.result:
            yield judge(False, "The client asked for a page after the last.", page, request)
    for request, page in transcript.exchanges("session/list"):
        if "nextCursor" not in page.result:
            yield judge(not page.is_error, "The client starts over without end.", request, page)


@audits.per_transcript("list-roots-replaced")
def roots_replaced(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*_REOPEN_METHODS):
        reports = [
            (page, _roots(info))
            for _, page in transcript.exchanges("session/list")
            for info in as_list(page.result.get("sessions"))
            if page.number < call.number and info["sessionId"] == call.params.get("sessionId")
        ]
        sent = _roots(call.params)
        used = {roots[0]: page for page, roots in reports if roots and roots[0] in sent}
        if len(reports) > 1 and reports[-1][0] in used.values():
            yield judge(len(used) == 1, "It merges several listings.", *used.values(), call)


def _roots(fields: dict[str, Any]) -> list[Any]:
    return as_list(fields.get("additionalDirectories"))
