"""`--baseline` and `--strict`: two more ways for a report to fail."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from nod_protocol.base import problems
from nod_protocol.conformance import Grade, Report


@dataclass(frozen=True)
class Gates:
    baseline: Report | None = None
    strict: bool = False

    def check_protocol(self, protocol: int) -> None:
        """Raises ValueError if the baseline is for another version of ACP."""
        if self.baseline and (theirs := self.baseline.protocol or 1) != protocol:
            raise ValueError(f"The baseline is for ACP v{theirs}, and this run for v{protocol}.")

    def apply(self, report: Report) -> Report:
        """A run that could not be made stays an error."""
        if report.verdict == "error":
            return report
        # Counting earlier regressions lets a report replace its own baseline and not hide them.
        earlier = self.baseline.requirements if self.baseline else ()
        passed = {g.id for g in earlier if g.status == "pass" or g.failed_by == "baseline"}

        def failed_by(grade: Grade) -> Literal["baseline", "strict"] | None:
            if grade.id in passed and grade.status != "pass":
                return "baseline"
            return "strict" if self.strict and is_unexercised_must(grade) else None

        grades = [
            grade.model_copy(update={"failed_by": gate}) if (gate := failed_by(grade)) else grade
            for grade in report.requirements
        ]
        verdict = "fail" if any(grade.failed_by for grade in grades) else report.verdict
        return report.model_copy(update={"requirements": grades, "verdict": verdict})


def is_unexercised_must(grade: Grade) -> bool:
    return grade.tier == "must" and grade.status == "not_exercised"


def read_baseline(path: Path) -> Report:
    """Raises ValueError unless the file is the JSON report of a run that could be made."""
    try:
        report = Report.model_validate(json.loads(path.read_bytes()))
    except ValidationError as error:
        raise ValueError(f"{path} is not a report from --json: {problems(error)}") from None
    except (OSError, ValueError) as error:
        raise ValueError(f"Cannot read the baseline {path} as JSON: {error}") from None
    if report.verdict == "error":
        raise ValueError(f"{path} is no baseline, since its run could not be made.")
    return report
