"""The report for a terminal."""

import textwrap
from collections.abc import Iterator

from nod_conformance.core.grading import fails_verdict
from nod_conformance.reports import formatting
from nod_conformance.reports.formatting import STATUSES, TIERS, escape
from nod_protocol.conformance import Report

_RED, _GREEN, _YELLOW = 31, 32, 33
MAX_OUTPUT_LINES = 15


def as_text(report: Report, *, color: bool = False) -> str:
    def colorize(line: str, code: int | None) -> str:
        return f"\x1b[1;{code}m{escape(line)}\x1b[0m" if color and code else escape(line)

    return "\n".join(colorize(*line) for line in _lines(report))


def _lines(report: Report) -> Iterator[tuple[str, int | None]]:
    for grade in formatting.failures(report):
        if grade.expected_failure is not None and not fails_verdict(grade):
            yield f"expected {grade.id} ({grade.tier}): {grade.expected_failure}", None
        else:
            word, color = ("FAIL", _RED) if fails_verdict(grade) else ("WARN", _YELLOW)
            yield f"{word} {grade.id} ({grade.tier})", color
            yield textwrap.indent("\n".join(formatting.failure_lines(grade)), "  ") + "\n", None
    for grade in formatting.regressions(report):
        yield f"REGRESSED {grade.id} ({grade.tier}) {formatting.status_line(grade)}", _RED
    for id_ in report.stale:
        yield f"STALE {id_} no longer fails. Take it out of the expected failures.", _YELLOW
    if report.error:
        yield from _error_lines(report)
    if report.verdict != "error":
        yield from _unexercised_lines(report)
        yield "\n" + _table(report) + "\n", None
    headline = f"{report.verdict.upper()} {report.client}: {formatting.summary(report)}"
    yield (
        f"{headline} ({report.seconds:g} s, seed {report.seed})",
        _GREEN if report.verdict == "pass" else _RED,
    )


def _unexercised_lines(report: Report) -> Iterator[tuple[str, int | None]]:
    if groups := formatting.unexercised_musts(report):
        yield "Musts that were not exercised, and how to reach them:", _YELLOW
    for reach, ids in groups.items():
        yield f"  {', '.join(ids)}: {reach}", None


def _error_lines(report: Report) -> Iterator[tuple[str, None]]:
    if report.verdict != "error":
        yield f"Part of the run could not be made. {report.error}", None
    for run in report.scenarios:
        if str(report.error).startswith(f"In {run.name}:") and run.output.strip():
            yield "The client, which runs in a scratch folder, printed:", None
            last_lines = "\n".join(run.output.strip().splitlines()[-MAX_OUTPUT_LINES:])
            yield textwrap.indent(last_lines, "  ") + "\n", None
            return


def _table(report: Report) -> str:
    counts = formatting.tally(report)
    rows = [["", *(status.replace("_", " ") for status in STATUSES)]]
    rows += [[tier, *(str(counts[tier, status]) for status in STATUSES)] for tier in TIERS]
    widths = [len(title) + 3 for title in rows[0][1:]]
    return "\n".join(f"{name:<10}" + "".join(map(str.rjust, row, widths)) for name, *row in rows)
