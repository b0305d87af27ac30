"""Text and counts that the report formats share."""

import re
from collections import Counter

from nod_conformance.core.grading import fails_verdict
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


def summary(report: Report) -> str:
    passed = sum(grade.status == "pass" for grade in report.requirements)
    decisive = sum(map(fails_verdict, report.requirements))
    others = len(failures(report)) - decisive
    aside = f" {others} more failed, which the verdict leaves out." if others else ""
    if report.verdict == "error":
        return f"The run could not be made. {report.error}"
    if report.verdict == "fail":
        noun = "requirement" if decisive == 1 else "requirements"
        return f"{decisive} must or described {noun} failed.{aside} {passed} passed."
    aside = f" {others} failed, which the verdict leaves out." if others else ""
    return f"{passed} of {len(report.requirements)} requirements were seen to pass.{aside}"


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
