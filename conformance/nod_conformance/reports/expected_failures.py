"""Reads and formats the TOML file of expected failures."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from nod_protocol.base import problems
from nod_protocol.conformance import ExpectedFailures, Report

MAX_DOTS_PER_LINE = 200
"""The parser's time and memory grow with the square of a dotted key's length."""


def read_expected(path: Path) -> dict[str, str]:
    """The reason for each failure, by requirement id. Raises ValueError for an invalid file."""
    try:
        failures = ExpectedFailures.model_validate(_parse(path.read_text("utf-8-sig")))
    except ValidationError as error:
        found = problems(error)
        raise ValueError(f'{path} needs a [failures] table of id = "reason": {found}') from None
    except (OSError, ValueError) as error:
        raise ValueError(f"Cannot read {path} as TOML: {error}") from None
    return failures.failures


def _parse(text: str) -> dict[str, Any]:
    with suppress(RecursionError):
        if all(line.count(".") <= MAX_DOTS_PER_LINE for line in text.split("\n")):
            return tomllib.loads(text)
    raise ValueError(f"it is nested too deeply, or a line has over {MAX_DOTS_PER_LINE} dots.")


def format_expected(report: Report, earlier: Mapping[str, str]) -> str:
    """A file that accepts every failure of `report`, and the `earlier` ones that are not stale."""
    reasons = {each.id: "Not fixed yet." for each in report.requirements if each.status == "fail"}
    reasons |= {id_: reason for id_, reason in earlier.items() if id_ not in report.stale}
    return tomli_w.dumps({"failures": reasons})
