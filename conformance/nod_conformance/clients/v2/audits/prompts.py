"""Audits of prompts, of their idempotency keys, and of how the client takes the end of work."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from nod_conformance.clients.audits.registry import Audits
from nod_conformance.clients.v1.audits.handshake import reaches_a_turn
from nod_conformance.core.findings import Finding, Trial, judge
from nod_conformance.core.suite import CONTROL, Trials
from nod_conformance.core.transcript import Line, Note, Transcript, dig

audits = Audits()

PROMPT, KEY = "session/prompt", "idempotencyKey"
_MAX_KEY_CHARACTERS = 255
_ORDINARY_ENDINGS = ("late-answer", "steer", "empty-replay")
"""The work succeeds in these, so an exit with an error is a crash."""
_UNCLEAR_ENDINGS = ("no-stop-reason", "odd-stop-reason")
"""Here it may be a crash or a report. In the rest the agent fails, and a report is expected."""


def stops_waiting(
    scenario: str, situation: Callable[[Trial], list[Line]], trials: Trials
) -> Iterator[Finding]:
    """A client that exits by itself in the control must do so after the lines of `situation`."""
    controls = [trial for trial in trials if trial.scenario == CONTROL and trial.left]
    for trial in trials:
        if trial.scenario == scenario and (lines := situation(trial)):
            is_new_error = trial.crashed and not any(each.crashed for each in controls)
            if not controls or trial.attended:
                yield Finding("not_exercised", "The client stays open after any work.")
            elif is_new_error and scenario in _ORDINARY_ENDINGS:
                yield judge(False, f"The client {trial.ending}.", *lines)
            elif is_new_error and scenario in _UNCLEAR_ENDINGS:
                how = f"The client {trial.ending}, which may be a crash or its report."
                yield Finding("not_exercised", how, scenario=scenario)
            else:
                yield judge(trial.left, "The client waited until the kit ended it.", *lines)


def _work_ended(trial: Trial) -> list[Line]:
    """From the first prompt to the first `idle` after it, if the client stayed for that."""
    for transcript in trial.transcripts[:1]:
        closed = transcript.find_note(Note.CLOSED)
        for prompt in transcript.calls(PROMPT)[:1]:
            lines = transcript.lines[prompt.number : closed.number if closed else None]
            for count, line in enumerate(lines, 1):
                if line.sender == "agent" and dig(line.params, "update.state") == "idle":
                    return lines[:count]
    return []


def _steered(trial: Trial) -> list[Line]:
    lines = _work_ended(trial)
    return lines if sum(line.method == PROMPT for line in lines) > 1 else []


def _rejected(trial: Trial) -> list[Line]:
    return next((list(pair) for each in trial.transcripts for pair in each.exchanges(PROMPT)), [])


audits["prompt-late-echo"] = partial(reaches_a_turn, ("late-echo",))
audits["prompt-late-answer"] = partial(stops_waiting, "late-answer", _work_ended)
audits["prompt-while-busy"] = partial(stops_waiting, "steer", _steered)
audits["prompt-rejected"] = partial(stops_waiting, "rejected-prompt", _rejected)
audits["state-no-stop-reason"] = partial(stops_waiting, "no-stop-reason", _work_ended)
audits["state-failed-work"] = partial(stops_waiting, "failed-work", _work_ended)
audits["state-custom-stop-reason"] = partial(stops_waiting, "odd-stop-reason", _work_ended)


@audits.per_transcript("prompt-not-empty")
def not_empty(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(PROMPT):
        yield judge(call.params.get("prompt"), "The prompt has no block.", call)


@audits.per_transcript("idempotency-key-form")
def key_form(transcript: Transcript) -> Iterator[Finding]:
    for call in transcript.calls(PROMPT):
        if (key := call.params.get(KEY)) is not None:
            fits = isinstance(key, str) and 0 < len(key) <= _MAX_KEY_CHARACTERS
            yield judge(fits, "The key has another form, so an agent rejects the prompt.", call)


def _same(field: str, one: Line, other: Line) -> bool:
    return bool(one.params.get(field) == other.params.get(field))


@audits.across_trials("idempotency-key-unique")
def key_unique(trials: Trials) -> Iterator[Finding]:
    for trial in (trial for trial in trials if trial.scenario != "rejected-prompt"):
        keyed = [call for call in trial.calls(PROMPT) if call.params.get(KEY)]
        for one, other in combinations(keyed, 2):
            if _same("sessionId", one, other) and not _same("prompt", one, other):
                how = "Two messages have one key, so an agent drops the second."
                yield judge(not _same(KEY, one, other), how, one, other)


def _retries(trials: Trials) -> Iterator[tuple[Line, Line]]:
    """The prompt whose answer was lost, and the same one in the session on a new connection."""
    for trial in trials:
        if trial.scenario == "lost-answer" and trial.transcripts:
            for lost in trial.transcripts[0].calls(PROMPT)[:1]:
                # A new session may get the old one's id, since the seed decides it.
                resumed = [each for each in trial.transcripts[1:] if not each.calls("session/new")]
                later = (call for each in resumed for call in each.calls(PROMPT))
                again = [
                    c for c in later if _same("sessionId", lost, c) and _same("prompt", lost, c)
                ]
                yield from ((lost, retry) for retry in again[:1])


@audits.across_trials("idempotency-key-repeated")
def key_repeated(trials: Trials) -> Iterator[Finding]:
    for lost, retry in _retries(trials):
        if lost.params.get(KEY) is not None:
            yield judge(_same(KEY, lost, retry), "The retry lacks the first key.", lost, retry)


@audits.across_trials("idempotency-blind-retry")
def blind_retry(trials: Trials) -> Iterator[Finding]:
    for lost, retry in _retries(trials):
        how = "The first attempt had no key, so the message is inserted twice."
        yield judge(lost.params.get(KEY) is not None, how, lost, retry)
