"""Reads and formats the TOML file of expected failures."""

import tomllib
from collections.abc import Mapping
from pathlib import Path

import tomli_w
from pydantic import ValidationError

from nod_protocol.base import problems
from nod_protocol.conformance import ExpectedFailures, Report


def read_expected(path: Path) -> dict[str, str]:
    """The reason for each failure, by requirement id. Raises ValueError for an invalid file."""
    try:
        failures = ExpectedFailures.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        found = problems(error)
        raise ValueError(f'{path} needs a [failures] table of id = "reason": {found}') from None
    except (OSError, ValueError) as error:
        raise ValueError(f"Cannot read {path} as TOML: {error}") from None
    return failures.failures


def format_expected(report: Report, earlier: Mapping[str, str]) -> str:
    """A file that accepts every failure of `report`, and the `earlier` ones that are not stale."""
    reasons = {each.id: "Not fixed yet." for each in report.requirements if each.status == "fail"}
    reasons |= {id_: reason for id_, reason in earlier.items() if id_ not in report.stale}
    return tomli_w.dumps({"failures": reasons})
