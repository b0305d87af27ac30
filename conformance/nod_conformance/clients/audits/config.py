"""Modes and config options."""

from collections.abc import Iterator
from functools import partial

from nod_conformance.clients.audits.handshake import gets_to_a_turn
from nod_conformance.clients.audits.registry import OPENINGS, Audits, is_fair, transcripts
from nod_conformance.clients.scenarios import UNKNOWN_OPTION
from nod_conformance.core.findings import Finding, judge
from nod_conformance.core.profile import MODES
from nod_conformance.core.suite import Trials
from nod_conformance.core.transcript import Json, Line, Transcript, items

audits = Audits()

SET_MODE, SET_OPTION = "session/set_mode", "session/set_config_option"

audits["config-categories"] = partial(gets_to_a_turn, ("categories",))


def _offer(transcript: Transcript) -> Line | None:
    """The answer that gave a session its settings."""
    return next((a for _, a in transcript.exchanges(*OPENINGS) if not a.is_error), None)


def _changes(transcript: Transcript) -> Iterator[tuple[Line, Json, Line]]:
    """Each change of an option, with the option and the answer that offered it."""
    if (offer := _offer(transcript)) and (options := items(offer.result.get("configOptions"))):
        for call in filter(is_fair, transcript.calls(SET_OPTION)):
            named = (each for each in options if each["id"] == call.params.get("configId"))
            yield call, next(named, {"type": "select", "options": []}), offer


@audits.whole("config-unknown-type")
def unknown_type(trials: Trials) -> Iterator[Finding]:
    yield from gets_to_a_turn(("unknown-option",), trials)
    for transcript in transcripts(trials):
        for call in transcript.calls(SET_OPTION):
            if call.params.get("configId") == UNKNOWN_OPTION["id"]:
                yield judge(False, "The client set the option, whose type it cannot know.", call)


@audits.each("config-preferred")
def preferred(transcript: Transcript) -> Iterator[Finding]:
    if (offer := _offer(transcript)) and "configOptions" in offer.result:
        has_mode = any(each["id"] == "mode" for each in offer.result["configOptions"])
        knows_options = transcript.calls(SET_OPTION) or transcript.client_offers(
            "session.configOptions"
        )
        for call in transcript.calls(SET_MODE, SET_OPTION) if has_mode and knows_options else ():
            yield judge(call.method == SET_OPTION, "The client used the modes.", offer, call)


@audits.each("config-modes-fallback")
def modes_fallback(transcript: Transcript) -> Iterator[Finding]:
    if (offer := _offer(transcript)) and "configOptions" not in offer.result:
        for call in transcript.calls(SET_MODE, SET_OPTION):
            yield judge(call.method == SET_MODE, "The agent offered no options.", offer, call)


@audits.each("config-mode-offered")
def mode_offered(transcript: Transcript) -> Iterator[Finding]:
    if offer := _offer(transcript):
        for call in transcript.calls(SET_MODE):
            yield judge(call.params.get("modeId") in MODES, "There is no such mode.", offer, call)


@audits.each("config-value-offered")
def value_offered(transcript: Transcript) -> Iterator[Finding]:
    for call, option, offer in _changes(transcript):
        if option["type"] == "select":
            is_offered = call.params.get("value") in [each["value"] for each in option["options"]]
            yield judge(is_offered, "The agent offered no such option or value.", offer, call)


@audits.each("config-boolean")
def boolean(transcript: Transcript) -> Iterator[Finding]:
    if not transcript.client_offers("session.configOptions.boolean"):
        yield Finding("not_applicable", "The client does not advertise boolean options.")
    for call, option, offer in _changes(transcript):
        if option["type"] == "boolean":
            fits = call.params.get("type") == "boolean" and type(call.params.get("value")) is bool
            yield judge(fits, "The option was set in another way.", offer, call)
