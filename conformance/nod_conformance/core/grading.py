"""From trials to a report."""

import re
from collections.abc import Callable, Mapping, Sequence

from nod_conformance.core.agent import VERSION
from nod_conformance.core.findings import Finding, Trial
from nod_conformance.core.profile import Offer
from nod_conformance.core.suite import Suite, Trials
from nod_conformance.core.transcript import Line, dig
from nod_protocol.conformance import Grade, Report, Requirement, ScenarioRun, WireLine

Repeat = Callable[[str | None], str]
"""The command that repeats a scenario, or with None the whole run."""

_DECISIVE_TIERS = ("must", "described")
_STRONGEST_FIRST = ("fail", "pass", "not_exercised", "not_applicable")
_FIRST_LINES, _LAST_LINES = 5, 7
_LINE_BYTES = 2000
_NO_TURN = "The client never sent a prompt, and most requirements show only in a turn."
_SURROGATE = re.compile("[\ud800-\udfff]")


def grade(
    suite: Suite,
    trials: Trials,
    *,
    name: str,
    repeat: Repeat,
    seconds: float,
    expected: Mapping[str, str],
    is_whole: bool,
) -> Report:
    """`is_whole` says that every scenario had its chance."""
    grades = [_grade(suite, each, trials, repeat, expected) for each in suite.requirements.values()]
    errors = [f"In {trial.scenario}: {trial.error}" for trial in trials if trial.error]
    never_prompted = not any(trial.calls("session/prompt") for trial in trials)
    plain = [t for t in trials if t.connected and suite.scenarios[t.scenario].offer == Offer()]
    if never_prompted:
        broken = (trial for trial in plain if trial.crashed)
        errors += [f"In {t.scenario}: The client {t.ending} before any prompt." for t in broken]
    if never_prompted and not any(map(decides, grades)):
        errors += [f"In {t.scenario}: {_NO_TURN}" for t in trials if _is_due_a_prompt(suite, t)]
    is_whole = is_whole and not errors
    return Report(
        verdict="fail" if any(map(decides, grades)) else "error" if errors else "pass",
        error=_printable(errors[0]) if errors else None,
        client=_printable(next(filter(None, map(client_of, trials)), name)),
        command=_printable(repeat(None)),
        kit_version=VERSION,
        seconds=round(seconds, 1),
        requirements=grades,
        stale=[
            each.id
            for each in grades
            if each.id in expected
            and (each.status == "pass" or (is_whole and each.status != "fail"))
        ],
        scenarios=[
            ScenarioRun(
                name=t.scenario, seconds=round(t.seconds, 1), ending=t.ending, output=t.output
            )
            for t in trials
        ],
    )


def _is_due_a_prompt(suite: Suite, trial: Trial) -> bool:
    """A client may rightly stop at a version that it does not know, or at a sign-in."""
    offer = suite.scenarios[trial.scenario].offer
    return bool(trial.connected) and offer.version == Offer().version and not offer.sign_in


def decides(grade: Grade) -> bool:
    """Whether this grade alone fails the client."""
    is_accepted = grade.expected_failure is not None
    return grade.status == "fail" and grade.tier in _DECISIVE_TIERS and not is_accepted


def client_of(trial: Trial) -> str:
    """The name and version that the client gave, if it did."""
    info = next((each.of_client("clientInfo") for each in trial.transcripts), None)
    return " ".join(str(part)[:100] for key in ("name", "version") if (part := dig(info, key)))


def _grade(
    suite: Suite,
    requirement: Requirement,
    trials: Trials,
    repeat: Repeat,
    expected: Mapping[str, str],
) -> Grade:
    id_ = requirement.id
    finding = _strongest(suite, requirement, trials)
    has_failed = finding.status == "fail"
    return Grade(
        id=id_,
        tier=requirement.tier,
        status=finding.status,
        text=requirement.text,
        url=suite.spec_url + requirement.page,
        detail=_printable(finding.detail)[:_LINE_BYTES] or requirement.partly,
        scenario=finding.scenario or None,
        wire=_excerpt(finding.evidence) if has_failed else None,
        repeat=_printable(repeat(finding.scenario)) if has_failed else None,
        expected_failure=expected.get(id_) if has_failed else None,
    )


def _strongest(suite: Suite, requirement: Requirement, trials: Trials) -> Finding:
    """One failure outweighs any number of passes."""
    if requirement.unobservable:
        return Finding("not_observable", requirement.unobservable)
    found = [trial.findings[requirement.id] for trial in trials if requirement.id in trial.findings]
    if audit := suite.audits.get(requirement.id):
        found += audit(trials)
    nothing = Finding("not_exercised", _why_unseen(suite, requirement.id, trials))
    return min(found, key=lambda each: _STRONGEST_FIRST.index(each.status), default=nothing)


def _why_unseen(suite: Suite, id_: str, trials: Trials) -> str:
    for scenario in suite.scenarios.values():
        if any(probe.name == id_ for probe in scenario.probes):
            if any(trial.scenario == scenario.name for trial in trials):
                return f"The client did not get this far in the scenario {scenario.name}."
            return f"The scenario {scenario.name} was not run."
    return "Nothing that the client did in this run bears on it."


def _excerpt(lines: Sequence[Line]) -> list[WireLine]:
    if (skipped := len(lines) - _FIRST_LINES - _LAST_LINES) > 1:
        gap = WireLine(sender="kit", text=f"{skipped:,} lines are left out.")
        return [*_excerpt(lines[:_FIRST_LINES]), gap, *_excerpt(lines[-_LAST_LINES:])]
    return [
        WireLine(
            sender=line.sender,
            text=line.raw[:_LINE_BYTES].decode(errors="backslashreplace"),
            omitted_bytes=len(line.raw[_LINE_BYTES:]) or None,
        )
        for line in lines
    ]


def _printable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)
