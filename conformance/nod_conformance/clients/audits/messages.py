"""Audits of framing and JSON-RPC."""

import codecs
import json
from collections.abc import Iterator
from itertools import pairwise

from nod_conformance.clients.audits.registry import Audits, is_conforming
from nod_conformance.core.findings import Finding, Trial, judge
from nod_conformance.core.suite import Trials
from nod_conformance.core.transcript import Line, Note, Transcript, dig

audits = Audits()


def _messages(transcript: Transcript) -> list[Line]:
    return [line for line in transcript.client_lines() if line.body]


@audits.per_transcript("transport-utf8")
def utf8(transcript: Transcript) -> Iterator[Finding]:
    for line in transcript.client_lines():
        yield judge(line.raw.decode(errors="ignore").encode() == line.raw, "It is not UTF-8.", line)


@audits.per_transcript("transport-one-line")
def one_line(transcript: Transcript) -> Iterator[Finding]:
    for line in _messages(transcript):
        yield judge(b"\n" not in line.raw, "The message is spread over several lines.", line)


@audits.per_transcript("transport-newline")
def newline(transcript: Transcript) -> Iterator[Finding]:
    for line in _messages(transcript):
        yield judge(line.ended, "No newline followed, so an agent would never read it.", line)


@audits.per_transcript("transport-only-messages")
def only_messages(transcript: Transcript) -> Iterator[Finding]:
    for line in transcript.client_lines():
        yield judge(line.body, "This is not a JSON-RPC message.", line)
        yield judge(not line.raw.startswith(codecs.BOM_UTF8), "It has a byte-order mark.", line)
        if line.body:
            constants: list[str] = []
            json.loads(line.raw.decode("utf-8-sig", "replace"), parse_constant=constants.append)
            yield judge(not constants, "NaN and Infinity are not JSON.", line)


def _statuses(trial: Trial) -> list[str]:
    """Those of the probes that ran. A skipped one has no scenario."""
    return [finding.status for finding in trial.findings.values() if finding.scenario]


@audits.across_trials("transport-stays")
def stays(trials: Trials) -> Iterator[Finding]:
    """A client that leaves during a probe, and passes it after a restart, fails no probe."""
    yield from (Finding("pass") for trial in trials if _statuses(trial).count("pass") > 1)
    for trial, restart in pairwise(trials):
        before, after = _statuses(trial), _statuses(restart)
        is_unexplained = before[-1:] == after[:1] == ["pass"] and "fail" not in before
        if trial.scenario == restart.scenario and is_unexplained:
            for transcript in filter(_left_unasked, trial.transcripts[:1]):
                yield judge(False, "The client left in the middle of the turn.", *transcript.lines)


def _left_unasked(transcript: Transcript) -> bool:
    closed, stayed = map(transcript.find_note, (Note.CLOSED, Note.STILL_CONNECTED))
    was_stopped = transcript.calls("session/cancel") or transcript.find_note(Note.INTERRUPTED)
    return bool(closed and not was_stopped and not (stayed and stayed.number < closed.number))


@audits.per_transcript("jsonrpc-version")
def version(transcript: Transcript) -> Iterator[Finding]:
    for line in _messages(transcript):
        yield judge(line.body.get("jsonrpc") == "2.0", 'Its "jsonrpc" is not "2.0".', line)


@audits.per_transcript("jsonrpc-result-or-error")
def result_or_error(transcript: Transcript) -> Iterator[Finding]:
    for request, answer in transcript.responses():
        count = len(answer.body.keys() & {"result", "error"})
        yield judge(count == 1, f"It has {'both' if count else 'neither'}.", request, answer)


@audits.per_transcript("jsonrpc-error-object")
def error_object(transcript: Transcript) -> Iterator[Finding]:
    for request, answer in transcript.responses():
        if answer.is_error:
            fits = type(answer.code) is int and isinstance(dig(answer.body, "error.message"), str)
            yield judge(fits, "The error has another shape.", request, answer)


@audits.per_transcript("jsonrpc-id-echoed")
def id_echoed(transcript: Transcript) -> Iterator[Finding]:
    for request, answer in transcript.responses():
        if is_conforming(request) or str(answer.body["id"]) == str(request.body["id"]):
            yield judge(answer.body["id"] == request.body["id"], "The id differs.", request, answer)
    for line in filter(is_conforming, _unmatched_responses(transcript)):
        if line.body.get("id") is not None:
            yield judge(False, "No request has this id.", line)


@audits.per_transcript("jsonrpc-one-response")
def one_response(transcript: Transcript) -> Iterator[Finding]:
    first: dict[int, Line] = {}
    for request, answer in transcript.responses():
        if is_conforming(request):
            earlier = first.setdefault(request.number, answer)
            yield judge(earlier is answer, "It was answered twice.", request, earlier, answer)


@audits.per_transcript("jsonrpc-notification-unanswered")
def notification_unanswered(transcript: Transcript) -> Iterator[Finding]:
    def notifications(before: Line) -> list[Line]:
        lines = transcript.lines[: before.number]
        return [e for e in lines if e.sender == "agent" and e.method and not e.is_request]

    for reply in filter(is_conforming, _unmatched_responses(transcript)):
        if reply.body.get("id") is None:
            evidence = [*notifications(reply)[-1:], reply]
            yield judge(False, "No request calls for this response.", *evidence)
            return
    # A later request that was answered shows that the notifications had been read.
    asked = [request for request, _ in transcript.responses() if is_conforming(request)]
    if asked and notifications(asked[-1]):
        yield judge(True, "", asked[-1])


def _unmatched_responses(transcript: Transcript) -> list[Line]:
    return [line for line in transcript.client_lines() if line.is_response and line.answers is None]


@audits.per_transcript("jsonrpc-call-kind")
def call_kind(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*transcript.methods):
        if transcript.methods[call.method].result:
            yield judge(call.is_request, f"{call.method} is a request, and needs an id.", call)
        else:
            yield judge(not call.is_request, f"{call.method} is a notification.", call)


@audits.per_transcript("jsonrpc-id-type")
def id_type(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.requests():
        is_valid = type(call.body["id"]) not in (bool, list, dict)
        yield judge(is_valid, "The id is none of these.", call)


@audits.per_transcript("jsonrpc-id-plain")
def id_plain(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.requests():
        id_ = call.body["id"]
        yield judge(not isinstance(id_, float | None), f"The id is {json.dumps(id_)}.", call)
