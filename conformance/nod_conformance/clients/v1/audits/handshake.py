"""Audits of initialization, authentication, and whether the client reaches a turn."""

import itertools
from collections.abc import Iterator
from functools import partial

from nod_conformance.clients.audits.registry import Audits, is_conforming
from nod_conformance.clients.v1.audits.schema import VERSION_2_METHODS
from nod_conformance.clients.v1.profiles import AUTH_METHODS
from nod_conformance.core.agent import MAX_AUTH_REFUSALS
from nod_conformance.core.findings import Finding, Trial, judge
from nod_conformance.core.profile import SIGN_IN_ARGS, SIGN_IN_VALUE
from nod_conformance.core.suite import CONTROL, Trials
from nod_conformance.core.transcript import Note, Transcript, as_list, dig
from nod_protocol import ErrorCode

audits = Audits()


@audits.per_transcript("init-first")
def first(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls()[:1]:
        yield judge(call.method == "initialize", f"The first message is {call.method}.", call)


@audits.per_transcript("init-awaited")
def awaited(transcript: Transcript) -> Iterator[Finding]:
    for request, answer in transcript.exchanges("initialize")[:1]:
        later = [call for call in transcript.calls() if call.number > request.number]
        # Only a delayed response can show that the client waited for it.
        if later and (later[0].number < answer.number or answer.scenario == "slow-start"):
            is_after = later[0].number > answer.number
            yield judge(is_after, f"{later[0].method} came too soon.", request, later[0], answer)


@audits.per_transcript("init-version")
def version(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls("initialize"):
        number = call.params.get("protocolVersion")
        yield judge(type(number) is int and number >= 1, f"The version is {number!r}.", call)


@audits.per_transcript("init-version-followed")
def version_followed(transcript: Transcript) -> Iterator[Finding]:
    if (handshake := transcript.handshake()) and handshake[1].result["protocolVersion"] == 1:
        for call in transcript.calls()[1:]:
            is_newer = call.method in VERSION_2_METHODS
            yield judge(not is_newer, f"{call.method} is of version 2.", handshake[1], call)


@audits.per_transcript("init-capabilities-stated")
def capabilities_stated(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls("initialize"):
        yield judge(isinstance(call.params.get("clientCapabilities"), dict), "It has none.", call)


@audits.per_transcript("init-capabilities-true")
def capabilities_true(transcript: Transcript) -> Iterator[Finding]:
    for request, answer in transcript.responses():
        method = transcript.methods.get(request.method)
        if is_conforming(request) and method and method.capability:
            evidence = [*transcript.calls("initialize")[:1], request, answer]
            has_it = answer.code != ErrorCode.METHOD_NOT_FOUND
            yield judge(has_it, f"It advertises {request.method}, and lacks it.", *evidence)


@audits.per_transcript("init-client-info")
def client_info(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls("initialize"):
        is_given = dig(call.params, "clientInfo.name") and dig(call.params, "clientInfo.version")
        yield judge(is_given, "It gives no name, or no version.", call)


@audits.per_transcript("init-close-on-version")
def close_on_version(transcript: Transcript) -> Iterator[Finding]:
    if (handshake := transcript.handshake()) and handshake[1].scenario == "wrong-version":
        later = [call for call in transcript.calls() if call.number > handshake[1].number]
        stayed = transcript.find_note(Note.STILL_CONNECTED)
        if later := [call for call in later if call.method != "initialize"]:
            yield judge(False, "The client went on.", *handshake, later[0])
        elif stayed and not transcript.find_note(Note.CLOSED):
            yield judge(False, "The client kept the connection open.", *handshake, stayed)
        else:
            yield judge(True, "", *handshake)


def _had_a_turn(trial: Trial) -> bool:
    return any(each.calls("session/prompt") and each.responses() for each in trial.transcripts)


def reaches_a_turn(scenarios: tuple[str, ...], trials: Trials) -> Iterator[Finding]:
    """A client that has a turn in the control scenario must have one in these too."""
    control_had_turn = any(_had_a_turn(trial) for trial in trials if trial.scenario == CONTROL)
    for trial in trials:
        if trial.scenario in scenarios and trial.connected:
            lines = [line for each in trial.transcripts for line in each.lines]
            if _had_a_turn(trial) or (control_had_turn and not trial.attended):
                how = f"The client {trial.ending}, without the turn that it has in {CONTROL}."
                yield judge(_had_a_turn(trial), how, *lines)


audits["init-slow"] = partial(reaches_a_turn, ("slow-start",))
audits["init-any-capabilities"] = partial(
    reaches_a_turn, ("all-capabilities", "some-capabilities", "other-capabilities")
)
audits["session-early-update"] = partial(reaches_a_turn, ("early-update",))
audits["session-idle-update"] = partial(reaches_a_turn, ("idle-update",))


@audits.across_trials("transport-agent-exit")
def agent_exit(trials: Trials) -> Iterator[Finding]:
    exits_in_control = any(trial.left for trial in trials if trial.scenario == CONTROL)
    for trial in trials:
        for transcript in trial.transcripts:
            if not (death := transcript.find_note(Note.AGENT_EXITED)):
                continue
            has_noticed = trial.left or transcript is not trial.transcripts[-1]
            if has_noticed or exits_in_control:
                evidence = [*transcript.calls("session/prompt"), death]
                yield judge(has_noticed, "The client hung until the kit ended it.", *evidence)
            else:
                yield Finding("not_exercised", "The client stays open after any turn.")


@audits.per_transcript("auth-method-offered")
def method_offered(transcript: Transcript) -> Iterator[Finding]:
    if handshake := transcript.handshake():
        offered = [method["id"] for method in as_list(handshake[1].result["authMethods"])]
        for call in transcript.calls("authenticate"):
            is_offered = call.params.get("methodId") in offered
            yield judge(is_offered, "The agent has no such method.", handshake[1], call)


def never_passed(method: str, terminal_id: str, trials: Trials) -> Iterator[Finding]:
    """The id of the terminal sign-in must not go to the protocol's own `method` for signing in."""
    for trial in trials:
        for call in trial.calls(method):
            if call.params.get("methodId") == terminal_id:
                yield judge(False, "This method is of the terminal type.", call)
        yield from (judge(True, "", each.note) for each in trial.sign_ins)


audits.across_trials("auth-no-terminal-method", needs="auth.terminal")(
    partial(never_passed, "authenticate", AUTH_METHODS["terminal"]["id"])
)


@audits.across_trials("auth-terminal-launch", needs="auth.terminal")
def terminal_launch(trials: Trials) -> Iterator[Finding]:
    for trial in trials:
        for each in trial.sign_ins:
            evidence = [*(trial.transcripts[0].handshake() or ())[1:], each.note]
            has_args = each.args[-len(SIGN_IN_ARGS) :] == SIGN_IN_ARGS
            yield judge(has_args, "The arguments are not the method's.", *evidence)
            yield judge(each.variable == SIGN_IN_VALUE, "The method's env is missing.", *evidence)


@audits.across_trials("auth-terminal-reconnect", needs="auth.terminal")
def terminal_reconnect(trials: Trials) -> Iterator[Finding]:
    for trial in trials:
        for note in (each.note for each in trial.sign_ins):
            old = next(t for t in trial.transcripts if any(line is note for line in t.lines))
            if later := [c for c in old.calls("session/new") if c.number > note.number]:
                yield judge(False, "The client went on in the old connection.", note, later[0])
            elif trial.transcripts[-1] is not old and trial.transcripts[-1].handshake():
                yield judge(True, "", note)


@audits.per_transcript("auth-after-logout")
def after_logout(transcript: Transcript) -> Iterator[Finding]:
    for logout in transcript.calls("logout")[:1]:
        later = [pair for pair in transcript.exchanges() if pair[0].number > logout.number]
        until = itertools.takewhile(lambda pair: pair[0].method != "authenticate", later)
        if refused := [pair for pair in until if pair[1].code == ErrorCode.AUTH_REQUIRED]:
            how = f"The client tried {len(refused)} times without signing in."
            yield judge(len(refused) < MAX_AUTH_REFUSALS, how, logout, *itertools.chain(*refused))
