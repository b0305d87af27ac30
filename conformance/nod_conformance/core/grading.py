"""Grades each requirement of a suite from the trials, and builds the report."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from nod_conformance.core.agent import VERSION
from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.probe import Probe
from nod_conformance.core.suite import CONTROL, Suite, Trials
from nod_conformance.core.transcript import Line, dig
from nod_protocol.conformance import Grade, Report, Requirement, ScenarioRun, WireLine

RepeatCommand = Callable[[str | None], str]
"""The command that repeats a scenario, or with None the whole run."""

_DECISIVE_TIERS = ("must", "described")
_STATUS_PRECEDENCE = ("fail", "pass", "not_exercised", "not_applicable")
_FIRST_LINES, _LAST_LINES = 5, 7
MAX_EXCERPT_BYTES = 2000
_NO_PROMPT = "The client never sent a prompt, and most requirements show only in a turn."
_SURROGATE = re.compile("[\ud800-\udfff]")


def grade(
    suite: Suite,
    trials: Trials,
    *,
    name: str,
    repeat: RepeatCommand,
    seconds: float,
    expected: Mapping[str, str],
    is_full_run: bool,
    seed: int = 0,
) -> Report:
    """`is_full_run` is true if no scenario was left out."""
    grades = [_grade(suite, each, trials, repeat, expected) for each in suite.requirements]
    has_failed = any(map(fails_verdict, grades))
    errors = list(_run_errors(suite, trials, has_failed))
    is_complete = is_full_run and not errors
    fixed = (g.id for g in grades if g.status == "pass" or (is_complete and g.status != "fail"))
    return Report(
        verdict="fail" if has_failed else "error" if errors else "pass",
        error=_replace_surrogates(errors[0]) if errors else None,
        client=_replace_surrogates(next(filter(None, map(client_name, trials)), name)),
        command=_replace_surrogates(repeat(None)),
        kit_version=VERSION,
        protocol=suite.protocol,
        seed=seed,
        seconds=round(seconds, 1),
        requirements=grades,
        stale=[id_ for id_ in fixed if id_ in expected],
        scenarios=[
            ScenarioRun(
                name=t.scenario, seconds=round(t.seconds, 1), ending=t.ending, output=t.output
            )
            for t in trials
        ],
    )


def _run_errors(suite: Suite, trials: Trials, has_failed: bool) -> Iterator[str]:
    """Why the run could not be made, the most specific reason first."""
    yield from (f"In {trial.scenario}: {trial.error}" for trial in trials if trial.error)
    if any(trial.calls("session/prompt") for trial in trials):
        return
    connected = [(t, suite.scenarios[t.scenario].profile) for t in trials if t.connected]
    for trial, profile in connected:
        if trial.crashed and profile == suite.scenarios[CONTROL].profile:
            yield f"In {trial.scenario}: The client {trial.ending} before any prompt."
    for trial, profile in connected:
        # A client may rightly stop at an unknown protocol version, or at a sign-in.
        if not has_failed and profile.version == suite.protocol and not profile.sign_in:
            yield f"In {trial.scenario}: {_NO_PROMPT}"


def fails_verdict(grade: Grade) -> bool:
    """Whether this grade alone fails the client."""
    is_accepted = grade.expected_failure is not None
    is_decisive = grade.status == "fail" and grade.tier in _DECISIVE_TIERS and not is_accepted
    return is_decisive or grade.failed_by is not None


def client_name(trial: Trial) -> str:
    """The name and version that the client gave, if it did."""
    info = next((each.client_info() for each in trial.transcripts), None)
    return " ".join(str(part)[:100] for key in ("name", "version") if (part := dig(info, key)))


def _grade(
    suite: Suite, id_: str, trials: Trials, repeat: RepeatCommand, expected: Mapping[str, str]
) -> Grade:
    requirement = suite.requirements[id_]
    finding = _deciding_finding(suite, requirement, trials)
    has_failed = finding.status == "fail"
    return Grade(
        id=id_,
        tier=requirement.tier,
        status=finding.status,
        text=requirement.text,
        url=f"https://agentclientprotocol.com/protocol/v{suite.protocol}/{requirement.page}",
        detail=_replace_surrogates(finding.detail)[:MAX_EXCERPT_BYTES] or requirement.partly,
        scenario=finding.scenario or None,
        wire=_excerpt(finding.evidence) if has_failed else None,
        repeat=_replace_surrogates(repeat(finding.scenario)) if has_failed else None,
        reach=_reach(suite, requirement, trials) if finding.status == "not_exercised" else None,
        expected_failure=expected.get(id_) if has_failed else None,
    )


def _deciding_finding(suite: Suite, requirement: Requirement, trials: Trials) -> Finding:
    """The finding that sets the grade. One failure outweighs any number of passes."""
    if requirement.unobservable:
        return Finding("not_observable", requirement.unobservable)
    found = [trial.findings[requirement.id] for trial in trials if requirement.id in trial.findings]
    if audit := suite.audits.get(requirement.id):
        found += audit(trials)
    nothing = Finding("not_exercised", _why_not_exercised(suite, requirement.id, trials))
    return min(found, key=lambda each: _STATUS_PRECEDENCE.index(each.status), default=nothing)


def _find_probe(suite: Suite, id_: str) -> tuple[str, Probe] | None:
    """The probe of a requirement, with the name of its scenario."""
    probes = ((name, probe) for name, each in suite.scenarios.items() for probe in each.probes)
    return next((found for found in probes if found[1].name == id_), None)


def _why_not_exercised(suite: Suite, id_: str, trials: Trials) -> str:
    if not (found := _find_probe(suite, id_)):
        return "Nothing that the client did in this run bears on it."
    if any(trial.scenario == found[0] for trial in trials):
        return f"The client did not get this far in the scenario {found[0]}."
    return f"The scenario {found[0]} was not run."


def _reach(suite: Suite, requirement: Requirement, trials: Trials) -> str:
    if not (found := _find_probe(suite, requirement.id)):
        return requirement.reach or "Run all the scenarios, and send a prompt in each."
    scenario, probe = found
    statuses = {name: each.status for trial in trials for name, each in trial.findings.items()}
    if probe.name in statuses and probe.after and statuses.get(probe.after) != "pass":
        return f"Pass {probe.after} first."
    in_turn = f"Run the scenario {scenario}, and stay until its turn ends."
    return requirement.reach if probe.name in statuses and requirement.reach else in_turn


def _excerpt(lines: Sequence[Line]) -> list[WireLine]:
    if (skipped := len(lines) - _FIRST_LINES - _LAST_LINES) > 1:
        gap = WireLine(sender="kit", text=f"{skipped:,} lines are left out.")
        return [*_excerpt(lines[:_FIRST_LINES]), gap, *_excerpt(lines[-_LAST_LINES:])]
    return [
        WireLine(
            sender=line.sender,
            text=line.raw[:MAX_EXCERPT_BYTES].decode(errors="backslashreplace"),
            omitted_bytes=len(line.raw[MAX_EXCERPT_BYTES:]) or None,
        )
        for line in lines
    ]


def _replace_surrogates(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)
