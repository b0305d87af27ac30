"""Audits of modes and config options."""

from collections.abc import Iterator
from functools import partial

from nod_conformance.clients.audits.registry import Audits, is_conforming, transcripts
from nod_conformance.clients.v1.audits.handshake import reaches_a_turn
from nod_conformance.clients.v1.scenarios import UNKNOWN_OPTION
from nod_conformance.core.agent import OPEN_METHODS
from nod_conformance.core.findings import Finding, judge
from nod_conformance.core.suite import Trials
from nod_conformance.core.transcript import Json, Line, Transcript, as_list

audits = Audits()

SET_MODE, SET_OPTION = "session/set_mode", "session/set_config_option"

audits["config-categories"] = partial(reaches_a_turn, ("categories",))


def _session_response(transcript: Transcript) -> Line | None:
    """The first successful response that opened a session. It lists the modes and options."""
    return next((a for _, a in transcript.exchanges(*OPEN_METHODS) if not a.is_error), None)


def _option_changes(transcript: Transcript) -> Iterator[tuple[Line, Json, Line]]:
    """Each change of an option, with the option and the answer that offered it."""
    opened = _session_response(transcript)
    if opened and (options := as_list(opened.result.get("configOptions"))):
        for call in filter(is_conforming, transcript.calls(SET_OPTION)):
            named = (each for each in options if each["id"] == call.params.get("configId"))
            yield call, next(named, {"type": "select", "options": []}), opened


@audits.across_trials("config-unknown-type")
def unknown_type(trials: Trials) -> Iterator[Finding]:
    yield from reaches_a_turn(("unknown-option",), trials)
    for transcript in transcripts(trials):
        for call in transcript.calls(SET_OPTION):
            if call.params.get("configId") == UNKNOWN_OPTION["id"]:
                yield judge(False, "The client set the option, whose type it cannot know.", call)


@audits.per_transcript("config-preferred")
def preferred(transcript: Transcript) -> Iterator[Finding]:
    if (opened := _session_response(transcript)) and "configOptions" in opened.result:
        has_mode = any(each["id"] == "mode" for each in opened.result["configOptions"])
        is_advertised = transcript.client_supports("session.configOptions")
        knows_options = is_advertised or transcript.calls(SET_OPTION)
        for call in transcript.calls(SET_MODE, SET_OPTION) if has_mode and knows_options else ():
            yield judge(call.method == SET_OPTION, "The client used the modes.", opened, call)


@audits.per_transcript("config-modes-fallback")
def modes_fallback(transcript: Transcript) -> Iterator[Finding]:
    if (opened := _session_response(transcript)) and "configOptions" not in opened.result:
        for call in transcript.calls(SET_MODE, SET_OPTION):
            yield judge(call.method == SET_MODE, "The agent offered no options.", opened, call)


@audits.per_transcript("config-mode-offered")
def mode_offered(transcript: Transcript) -> Iterator[Finding]:
    if opened := _session_response(transcript):
        modes = [mode["id"] for mode in opened.result["modes"]["availableModes"]]
        for call in transcript.calls(SET_MODE):
            yield judge(call.params.get("modeId") in modes, "There is no such mode.", opened, call)


@audits.per_transcript("config-value-offered")
def value_offered(transcript: Transcript) -> Iterator[Finding]:
    for call, option, opened in _option_changes(transcript):
        if option["type"] == "select":
            is_offered = call.params.get("value") in [each["value"] for each in option["options"]]
            yield judge(is_offered, "The agent offered no such option or value.", opened, call)


@audits.per_transcript("config-boolean")
def boolean(transcript: Transcript) -> Iterator[Finding]:
    if not transcript.client_supports("session.configOptions.boolean"):
        yield Finding("not_applicable", "The client does not advertise boolean options.")
    for call, option, opened in _option_changes(transcript):
        if option["type"] == "boolean":
            fits = call.params.get("type") == "boolean" and type(call.params.get("value")) is bool
            yield judge(fits, "The option was set in another way.", opened, call)
