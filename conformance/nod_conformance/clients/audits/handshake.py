"""Initializing, signing in, and getting as far as a turn."""

import itertools
from collections.abc import Iterator
from functools import partial

from nod_conformance.clients.audits.registry import Audits, is_fair, transcripts
from nod_conformance.clients.audits.schema import VERSION_2_METHODS
from nod_conformance.clients.scenarios import CONTROL, SCENARIOS
from nod_conformance.core.agent import MOST_REFUSALS
from nod_conformance.core.findings import Finding, Trial, judge
from nod_conformance.core.profile import SIGN_IN_ARGS, SIGN_IN_VALUE, SIGN_INS
from nod_conformance.core.suite import Trials
from nod_conformance.core.transcript import CLOSED, DIED, OUTSTAYED, Transcript, dig, items
from nod_protocol import ErrorCode
from nod_protocol.acp.v1 import METHODS

audits = Audits()


@audits.each("init-first")
def first(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls()[:1]:
        yield judge(call.method == "initialize", f"The first message is {call.method}.", call)


@audits.each("init-awaited")
def awaited(transcript: Transcript) -> Iterator[Finding]:
    for request, answer in transcript.exchanges("initialize")[:1]:
        later = [call for call in transcript.calls() if call.number > request.number]
        # Only an answer that was held back shows that the client waited for it.
        if later and (later[0].number < answer.number or SCENARIOS[answer.scenario].offer.delay):
            is_after = later[0].number > answer.number
            yield judge(is_after, f"{later[0].method} came too soon.", request, later[0], answer)


@audits.each("init-version")
def version(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls("initialize"):
        number = call.params.get("protocolVersion")
        yield judge(type(number) is int and number >= 1, f"The version is {number!r}.", call)


@audits.each("init-version-followed")
def version_followed(transcript: Transcript) -> Iterator[Finding]:
    if (handshake := transcript.handshake()) and handshake[1].result["protocolVersion"] == 1:
        for call in transcript.calls()[1:]:
            is_newer = call.method in VERSION_2_METHODS
            yield judge(not is_newer, f"{call.method} is of version 2.", handshake[1], call)


@audits.each("init-capabilities-stated")
def capabilities_stated(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls("initialize"):
        yield judge(isinstance(call.params.get("clientCapabilities"), dict), "It has none.", call)


@audits.each("init-capabilities-true")
def capabilities_true(transcript: Transcript) -> Iterator[Finding]:
    for request, answer in transcript.answers():
        if is_fair(request) and request.method in METHODS and METHODS[request.method].capability:
            evidence = [*transcript.calls("initialize")[:1], request, answer]
            has_it = answer.code != ErrorCode.METHOD_NOT_FOUND
            yield judge(has_it, f"It advertises {request.method}, and lacks it.", *evidence)


@audits.each("init-client-info")
def client_info(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls("initialize"):
        is_given = dig(call.params, "clientInfo.name") and dig(call.params, "clientInfo.version")
        yield judge(is_given, "It gives no name, or no version.", call)


@audits.each("init-close-on-version")
def close_on_version(transcript: Transcript) -> Iterator[Finding]:
    if (handshake := transcript.handshake()) and handshake[1].result["protocolVersion"] != 1:
        later = [call for call in transcript.calls() if call.number > handshake[1].number]
        if later := [call for call in later if call.method != "initialize"]:
            yield judge(False, "The client went on.", *handshake, later[0])
        elif not transcript.note(CLOSED) and (stayed := transcript.note(OUTSTAYED)):
            yield judge(False, "The client kept the connection open.", *handshake, stayed)
        else:
            yield judge(True, "", *handshake)


def _had_a_turn(trial: Trial) -> bool:
    return any(each.calls("session/prompt") and each.answers() for each in trial.transcripts)


def gets_to_a_turn(scenarios: tuple[str, ...], trials: Trials) -> Iterator[Finding]:
    """The client must get as far in these scenarios as it does in the control."""
    is_able = any(_had_a_turn(trial) for trial in trials if trial.scenario == CONTROL)
    for trial in trials:
        if trial.scenario in scenarios and trial.connected:
            lines = [line for each in trial.transcripts for line in each.lines]
            if _had_a_turn(trial) or (is_able and not trial.attended):
                how = f"The client {trial.ending}, without the turn that it has in {CONTROL}."
                yield judge(_had_a_turn(trial), how, *lines)


audits["init-slow"] = partial(gets_to_a_turn, ("slow-start",))
audits["init-any-capabilities"] = partial(gets_to_a_turn, ("all-capabilities", "some-capabilities"))
audits["session-early-update"] = partial(gets_to_a_turn, ("early-update",))
audits["session-idle-update"] = partial(gets_to_a_turn, ("idle-update",))


@audits.whole("transport-agent-exit")
def agent_exit(trials: Trials) -> Iterator[Finding]:
    is_leaver = any(trial.left for trial in trials if trial.scenario == CONTROL)
    for trial in trials:
        for transcript in trial.transcripts:
            if not (death := transcript.note(DIED)):
                continue
            if trial.left or transcript is not trial.transcripts[-1] or is_leaver:
                has_noticed = trial.left or transcript is not trial.transcripts[-1]
                evidence = [*transcript.calls("session/prompt"), death]
                yield judge(has_noticed, "The client hung until the kit ended it.", *evidence)
            else:
                yield Finding("not_exercised", "The client stays open after any turn.")


@audits.each("auth-method-offered")
def method_offered(transcript: Transcript) -> Iterator[Finding]:
    if handshake := transcript.handshake():
        offered = [method["id"] for method in items(handshake[1].result["authMethods"])]
        for call in transcript.calls("authenticate"):
            is_offered = call.params.get("methodId") in offered
            yield judge(is_offered, "The agent has no such method.", handshake[1], call)


def _without_terminal_auth(trials: Trials) -> Iterator[Finding]:
    if not any(each.client_offers("auth.terminal") for each in transcripts(trials)):
        yield Finding("not_applicable", "The client does not advertise auth.terminal.")


@audits.whole("auth-no-terminal-method")
def no_terminal_method(trials: Trials) -> Iterator[Finding]:
    yield from _without_terminal_auth(trials)
    for trial in trials:
        for call in trial.calls("authenticate"):
            if call.params.get("methodId") == SIGN_INS["terminal"]["id"]:
                yield judge(False, "This method is of the terminal type.", call)
        yield from (judge(True, "", each.note) for each in trial.sign_ins)


@audits.whole("auth-terminal-launch")
def terminal_launch(trials: Trials) -> Iterator[Finding]:
    yield from _without_terminal_auth(trials)
    for trial in trials:
        for each in trial.sign_ins:
            evidence = [*(trial.transcripts[0].handshake() or ())[1:], each.note]
            has_args = each.args[-len(SIGN_IN_ARGS) :] == SIGN_IN_ARGS
            yield judge(has_args, "The arguments are not the method's.", *evidence)
            yield judge(each.variable == SIGN_IN_VALUE, "The method's env is missing.", *evidence)


@audits.whole("auth-terminal-reconnect")
def terminal_reconnect(trials: Trials) -> Iterator[Finding]:
    yield from _without_terminal_auth(trials)
    for trial in trials:
        for note in (each.note for each in trial.sign_ins):
            old = next(t for t in trial.transcripts if any(line is note for line in t.lines))
            if later := [c for c in old.calls("session/new") if c.number > note.number]:
                yield judge(False, "The client went on in the old connection.", note, later[0])
            elif trial.transcripts[-1] is not old and trial.transcripts[-1].handshake():
                yield judge(True, "", note)


@audits.each("auth-after-logout")
def after_logout(transcript: Transcript) -> Iterator[Finding]:
    for logout in transcript.calls("logout")[:1]:
        later = [pair for pair in transcript.exchanges() if pair[0].number > logout.number]
        until = itertools.takewhile(lambda pair: pair[0].method != "authenticate", later)
        if refused := [pair for pair in until if pair[1].code == ErrorCode.AUTH_REQUIRED]:
            how = f"The client tried {len(refused)} times without signing in."
            yield judge(len(refused) < MOST_REFUSALS, how, logout, *itertools.chain(*refused))
