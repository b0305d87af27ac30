"""The files that a report is written to."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from nod_conformance.reports.expected_failures import format_expected
from nod_conformance.reports.html import as_html
from nod_conformance.reports.junit import as_junit
from nod_protocol.conformance import Report


@dataclass(frozen=True)
class ReportFiles:
    json: Path | None = None
    junit: Path | None = None
    html: Path | None = None
    expected: Path | None = None

    def check_writable(self) -> None:
        """Check before the run that each file can be written. Raises ValueError if not."""
        for path in filter(None, (self.json, self.junit, self.html, self.expected)):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                is_new = not path.exists()
                path.open("a").close()
                if is_new:
                    path.unlink()
            except OSError as error:
                raise ValueError(f"Cannot write {path}: {error.strerror}.") from None

    def write(self, report: Report, expected: Mapping[str, str] = {}) -> None:
        if self.json:
            self.json.write_text(report.model_dump_json(indent=2) + "\n", "utf-8")
        if self.junit:
            self.junit.write_text(as_junit(report), "utf-8")
        if self.html:
            self.html.write_text(as_html(report), "utf-8")
        if self.expected and report.error is None:
            self.expected.write_text(format_expected(report, expected), "utf-8")
