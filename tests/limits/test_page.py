"""docs/limits.md says what the code does."""

import json
import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
STATED = (ROOT / "docs/limits.md").read_text().partition("## What has no limit")[0]
ROWS = [re.split(r"(?<!\\)\|", line)[1:] for line in STATED.splitlines() if line.startswith("| ")]
UNITS = {"": 1, "%": 0.01, " KiB": 2**10, " MiB": 2**20, " GiB": 2**30}
SHAPES = {
    name: shape
    for path in [*ROOT.glob("schemas/tools/*/*.json"), *ROOT.glob("schemas/settings/*.json")]
    for name, shape in json.loads(path.read_text()).get("$defs", {}).items()
}
NOT_LIMITS = {
    "tools.files.limits.KIB",
    "tools.files.limits.MIB",
}


def figures(cell):
    found = re.findall(r"(\d[\d,]*(?:\.\d+)?)(%| [KMG]iB|)", re.sub("`.*?`", "", cell))
    return [float(number.replace(",", "")) * UNITS[unit] for number, unit in found]


def sources(row):
    return row[-1].strip().removeprefix("<!--").removesuffix("-->").split()


def value(source):
    """Of `module.CONSTANT`, or of `Shape:property:keyword` in a schema."""
    if ":" in source:
        shape, field, keyword = source.split(":")
        return SHAPES[shape]["properties"][field][keyword]
    return pkgutil.resolve_name(source if source.startswith("nod_") else f"nod.{source}")


def test_each_figure_is_that_of_its_source():
    assert len(ROWS) > 100
    for row in ROWS:
        assert figures(" ".join(row[:-1])) == pytest.approx(list(map(value, sources(row)))), row


def constants():
    """The figures of each `limits.py`, and every public constant that is named like a limit."""
    for path in (ROOT / "src/nod").rglob("*.py"):
        module = ".".join(path.relative_to(ROOT / "src/nod").with_suffix("").parts)
        shape = "[A-Z_]+" if path.stem == "limits" else "MAX_[A-Z_]+"
        for name in re.findall(f"(?m)^({shape}) =", path.read_text()):
            yield f"{module.removesuffix('.__init__')}.{name}"


def bounds():
    for name, shape in SHAPES.items():
        for field, rules in shape.get("properties", {}).items():
            yield from (f"{name}:{field}:{each}" for each in rules if each.startswith("max"))


def test_every_limit_of_the_code_the_schemas_and_the_settings_is_on_the_page():
    assert {*constants(), *bounds()} - {each for row in ROWS for each in sources(row)} == NOT_LIMITS
    for name in SHAPES["Limits"]["properties"]:
        assert f"`limits.{name}`" in STATED
