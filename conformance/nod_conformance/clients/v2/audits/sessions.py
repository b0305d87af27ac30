"""Audits of resuming and replay, MCP servers, config options and child sessions."""

import os
from collections.abc import Iterator
from functools import partial

from nod_conformance.clients.audits.registry import Audits, transcripts
from nod_conformance.clients.v1.audits.handshake import reaches_a_turn
from nod_conformance.clients.v1.audits.sessions import children
from nod_conformance.clients.v1.scenarios import UNKNOWN_OPTION
from nod_conformance.clients.v2.agent import PING
from nod_conformance.clients.v2.audits.prompts import stops_waiting
from nod_conformance.clients.v2.scenarios import STALE_OPTION
from nod_conformance.core.agent import OPEN_METHODS
from nod_conformance.core.findings import Finding, Trial, judge
from nod_conformance.core.suite import Trials
from nod_conformance.core.transcript import Json, Line, Note, Transcript, as_list, dig

audits = Audits()

RESUME, SET_OPTION = "session/resume", "session/set_config_option"
_CHILD_METHODS = ("session/cancel", "tool_call/cancel", "terminal/cancel")


@audits.across_trials("resume-same-cwd")
def same_cwd(trials: Trials) -> Iterator[Finding]:
    for trial in trials:
        made = [pair for each in trial.transcripts for pair in each.exchanges("session/new")]
        for creation, answer in made:
            for call in trial.calls(RESUME):
                paths = [str(each.params.get("cwd")) for each in (creation, call)]
                if call.params.get("sessionId") == answer.result.get("sessionId", ...):
                    is_same = len({os.path.realpath(path.replace("\0", "")) for path in paths}) == 1
                    yield judge(is_same, "The session has another cwd.", creation, answer, call)


def _replays(trial: Trial) -> list[Line]:
    """The first request for a replay that was answered, and its answer."""
    resumes = (pair for each in trial.transcripts for pair in each.exchanges(RESUME))
    return next(([*pair] for pair in resumes if pair[0].params.get("replayFrom")), [])


audits["replay-empty"] = partial(stops_waiting, "empty-replay", _replays)
audits["replay-truncated"] = partial(stops_waiting, "broken-replay", _replays)


@audits.per_transcript("replay-cursor")
def cursor(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(RESUME):
        if (given := call.params.get("replayFrom")) is not None:
            kind = dig(given, "type")
            fits = isinstance(kind, str) and (kind == "start" or kind.startswith("_"))
            yield judge(fits, "An agent rejects this cursor.", call)


@audits.per_transcript("replay-accepted")
def accepted(transcript: Transcript) -> Iterator[Finding]:
    """In the scenario `replay`, a ping follows the history, while the resume is still open."""
    resumes = [c for c in transcript.calls(RESUME) if c.params.get("replayFrom") is not None]
    for call in (call for call in resumes[:1] if call.scenario == "replay"):
        answer = transcript.response_to(call)
        lines = transcript.lines[call.number : answer.number if answer else None]
        pings = [line for line in lines if line.sender == "agent" and line.method == PING]
        closed, was_ended = map(transcript.find_note, (Note.CLOSED, Note.STILL_CONNECTED))
        if pings and transcript.response_to(pings[-1]):
            yield judge(True, "", call)
        elif pings and closed in lines and not was_ended:
            yield judge(False, "The client left in the middle of the replay.", *lines)


@audits.per_transcript("mcp-names-unique")
def names_unique(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(*OPEN_METHODS):
        names = [repr(dig(server, "name")) for server in as_list(call.params.get("mcpServers"))]
        if len(names) > 1:
            yield judge(len(set(names)) == len(names), "Two servers have one name.", call)


@audits.per_transcript("subagent-restricted")
def child_restricted(transcript: Transcript) -> Iterator[Finding]:
    """The probes of the scenario `controls` grade the cancels."""
    announced = children(transcript)
    for call in transcript.calls(*transcript.methods):
        child = announced.get(call.session_id)
        if child and call.scenario != "generated":
            yield judge(call.method in _CHILD_METHODS, "No child takes this call.", child, call)


def _option_changes(transcript: Transcript) -> Iterator[tuple[Line, Json, Line]]:
    """Each change of an option, with the option, or `{}`, and the answer that listed them."""
    for opened in [a for _, a in transcript.exchanges(*OPEN_METHODS) if not a.is_error][:1]:
        options = {each["configId"]: each for each in opened.result["configOptions"]}
        for call in transcript.calls(SET_OPTION):
            yield call, options.get(str(call.params.get("configId")), {}), opened


def _never_sets(option: Json, scenario: str, why: str, trials: Trials) -> Iterator[Finding]:
    for transcript in transcripts([trial for trial in trials if trial.scenario == scenario]):
        for call, _, opened in _option_changes(transcript):
            yield judge(call.params.get("configId") != option["id"], why, opened, call)


audits["config-list-replaced"] = partial(
    _never_sets, STALE_OPTION, "early-update", "The answer no longer lists this option."
)


@audits.across_trials("config-unknown-type")
def unknown_type(trials: Trials) -> Iterator[Finding]:
    yield from reaches_a_turn(("unknown-option",), trials)
    why = "The client set the option, whose type it cannot know."
    yield from _never_sets(UNKNOWN_OPTION, "unknown-option", why, trials)


@audits.per_transcript("config-value-offered")
def value_offered(transcript: Transcript) -> Iterator[Finding]:
    for call, option, opened in _option_changes(transcript):
        is_stale = call.params.get("configId") == STALE_OPTION["id"]
        if option.get("type", "select") == "select" and not is_stale:
            values = [each["value"] for each in option.get("options", ())]
            fits = call.params.get("type") == "id" and call.params.get("value") in values
            yield judge(fits, 'It is not `"type": "id"` with an offered value.', opened, call)


@audits.per_transcript("config-boolean")
def boolean(transcript: Transcript) -> Iterator[Finding]:
    for call, option, opened in _option_changes(transcript):
        if option.get("type") == "boolean":
            fits = call.params.get("type") == "boolean" and type(call.params.get("value")) is bool
            yield judge(fits, "The option was set in another way.", opened, call)
