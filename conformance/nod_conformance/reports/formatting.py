"""Text and counts that the report formats share."""

import re
from collections import Counter

from nod_conformance.core.grading import fails_verdict
from nod_conformance.reports.gates import is_unexercised_must
from nod_protocol.conformance import Grade, Report, WireLine

TIERS = ("must", "described", "should", "robustness")
STATUSES = ("pass", "fail", "not_exercised", "not_applicable", "not_observable")

# Control characters, bidirectional marks, and what XML cannot hold.
_UNSAFE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")


def escape(text: str) -> str:
    """Escape the characters in a client's text that could control a terminal or break XML."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def tally(report: Report) -> Counter[tuple[str, str]]:
    return Counter((grade.tier, grade.status) for grade in report.requirements)


def failures(report: Report) -> list[Grade]:
    """The failed grades by tier, with the expected failures last."""
    failed = [grade for grade in report.requirements if grade.status == "fail"]
    return sorted(failed, key=lambda g: (g.expected_failure is not None, TIERS.index(g.tier)))


def regressions(report: Report) -> list[Grade]:
    return [grade for grade in report.requirements if grade.failed_by == "baseline"]


def unexercised_musts(report: Report) -> dict[str, list[str]]:
    """Their ids, grouped by how to reach them."""
    groups: dict[str, list[str]] = {}
    for grade in filter(is_unexercised_must, report.requirements):
        groups.setdefault(str(grade.reach or grade.detail), []).append(grade.id)
    return groups


def summary(report: Report) -> str:
    if report.verdict == "error":
        return f"The run could not be made. {report.error}"
    grades, failed = report.requirements, failures(report)
    counted = sum(map(fails_verdict, failed))
    passed = sum(grade.status == "pass" for grade in grades)
    missed = sum(map(is_unexercised_must, grades))
    strict = ", which --strict fails" if any(g.failed_by == "strict" for g in grades) else ""
    others = len(failed) - counted
    sentences = [
        (counted, f"{counted} {'requirement' if counted == 1 else 'requirements'} failed."),
        (lost := len(regressions(report)), f"{lost} passed in the baseline, and no longer."),
        (others, f"{others}{' more' if counted else ''} failed without affecting the verdict."),
        (True, f"{passed} of {len(grades)} requirements were seen to pass."),
        (missed, f"{missed} {'must was' if missed == 1 else 'musts were'} not exercised{strict}."),
    ]
    return " ".join(sentence for is_shown, sentence in sentences if is_shown)


def status_line(grade: Grade) -> str:
    return " ".join(filter(None, (f"{grade.status}:", grade.detail, grade.reach)))


def wire_line(line: WireLine) -> str:
    rest = f" [and {line.omitted_bytes:,} bytes more]" if line.omitted_bytes else ""
    return f"{line.sender:>6} | {line.text}{rest}"


def failure_lines(grade: Grade) -> list[str]:
    return [
        f"Expected: {grade.text}",
        f"Observed: {grade.detail}",
        *map(wire_line, grade.wire or ()),
        f"Page:     {grade.url}",
        f"Repeat:   {grade.repeat}",
    ]
