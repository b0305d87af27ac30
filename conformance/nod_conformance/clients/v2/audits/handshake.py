"""Audits of ids, custom values, initialization and signing in."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from nod_conformance.clients.audits.registry import Audits
from nod_conformance.clients.v1.audits.handshake import never_passed
from nod_conformance.clients.v2.profiles import TERMINAL_SIGN_IN, UNKNOWN_SIGN_IN
from nod_conformance.core.findings import Finding, judge
from nod_conformance.core.suite import Trials
from nod_conformance.core.transcript import Line, Transcript, as_list, dig
from nod_protocol.acp import v1

audits = Audits()

# The values of each open union that a client sends. `skill` and `acp` are of the unstable schema.
_KNOWN_VALUES = {
    ("prompt", "type"): {"text", "image", "audio", "resource_link", "resource", "skill"},
    ("mcpServers", "type"): {"stdio", "http", "acp"},
    ("systemPrompt", "mode"): {"append", "override"},
    ("replayFrom", "type"): {"start"},
    ("outcome", "outcome"): {"selected", "cancelled"},
    ("", "action"): {"accept", "decline", "cancel"},
    ("", "type"): {"id", "boolean"},
}


@audits.per_transcript("jsonrpc-id-type")
def id_type(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.requests():
        yield judge(type(call.body["id"]) in (str, int), "The id is neither.", call)


@audits.per_transcript("jsonrpc-id-unique")
def id_unique(transcript: Transcript) -> Iterator[Finding]:
    latest: dict[str, Line] = {}
    for call in transcript.requests():
        earlier, latest[repr(call.body["id"])] = latest.get(repr(call.body["id"])), call
        answer = earlier and transcript.response_to(earlier)
        is_free = not earlier or (answer and answer.number < call.number)
        yield judge(is_free, "A request with this id was still open.", earlier or call, call)


@audits.per_transcript("extension-custom-values")
def custom_values(transcript: Transcript) -> Iterator[Finding]:
    methods = transcript.methods
    shapes = [(call, call.params) for call in transcript.calls(*methods)]
    shapes += [(a, a.result) for request, a in transcript.responses() if request.method in methods]
    for line, fields in shapes:
        for (field, tag), known in _KNOWN_VALUES.items():
            holder: Any = fields.get(field) if field else fields
            for value in (dig(each, tag) for each in as_list(holder) or [holder]):
                if isinstance(value, str):
                    is_allowed = value in known or value.startswith("_")
                    yield judge(is_allowed, f"Version 2 has no {tag} {value!r} here.", line)


@audits.across_trials("init-version")
def version(trials: Trials) -> Iterator[Finding]:
    """A client may fall back on an earlier version afterwards."""
    for trial in trials:
        for call in trial.calls("initialize")[:1]:
            number = call.params.get("protocolVersion")
            hint = " Grade such a client without --protocol 2." if number == 1 else ""
            is_current = type(number) is int and number >= 2
            yield judge(is_current, f"The version is {number!r}.{hint}", call)


@audits.per_transcript("init-version-followed")
def version_followed(transcript: Transcript) -> Iterator[Finding]:
    for _, answer in transcript.exchanges("initialize")[:1]:
        for call in transcript.calls()[1:] if answer.result.get("protocolVersion") == 2 else ():
            is_older = call.method in v1.METHODS and call.method not in transcript.methods
            yield judge(not is_older, f"{call.method} is of version 1.", answer, call)


def _stops_at_handshake(scenario: str, transcript: Transcript) -> Iterator[Finding]:
    for request, answer in transcript.exchanges("initialize")[:1]:
        if answer.scenario == scenario:
            calls = transcript.calls(*transcript.methods.keys() - {"initialize"})
            later = [call for call in calls if call.number > answer.number]
            yield judge(not later, "The client went on.", request, answer, *later[:1])


audits.per_transcript("init-version-checked")(partial(_stops_at_handshake, "wrong-version"))
audits.per_transcript("init-refused")(partial(_stops_at_handshake, "refused-version"))


def _logins(transcript: Transcript) -> Iterator[tuple[list[str], Line, Line]]:
    """Each `auth/login`, after the ids that were offered and the line that offered them."""
    for _, answer in transcript.exchanges("initialize")[:1]:
        if offered := [each["methodId"] for each in as_list(answer.result.get("authMethods"))]:
            yield from ((offered, answer, call) for call in transcript.calls("auth/login"))


@audits.per_transcript("auth-method-offered")
def method_offered(transcript: Transcript) -> Iterator[Finding]:
    for offered, answer, call in _logins(transcript):
        is_offered = call.params.get("methodId") in offered
        yield judge(is_offered, "The agent has no such method.", answer, call)


@audits.per_transcript("auth-unknown-type")
def unknown_type(transcript: Transcript) -> Iterator[Finding]:
    for offered, answer, call in _logins(transcript):
        if (unknown := UNKNOWN_SIGN_IN["methodId"]) in offered:
            is_known = call.params.get("methodId") != unknown
            yield judge(is_known, "The client cannot know this method's type.", answer, call)


audits.across_trials("auth-no-terminal-method", needs="auth.terminal")(
    partial(never_passed, "auth/login", TERMINAL_SIGN_IN["methodId"])
)
