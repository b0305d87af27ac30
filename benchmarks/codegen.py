"""Time and memory of `nod codegen` on 300 definitions that refer to each other."""

import argparse
import json
import os
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.measuring import Spread

TARGET_SECONDS, TARGET_MIB = 10, 300
FIRST_CALL = """
from shapes import LookUpTool
LookUpTool.spec.arguments.model_validate_json('{"name": "a", "next": {"name": "b"}}')
"""


def schema(count: int, *, has_cycles: bool) -> dict[str, object]:
    """A tool whose arguments reach every definition. Each uses the next one, and two more."""
    random, definitions = Random(0), {}
    for number in range(count):
        properties: dict[str, object] = {
            "name": {"type": "string", "minLength": 1, "description": "What it is called."},
            "size": {"type": "integer", "minimum": 0},
            "state": {"enum": ["new", "used"], "default": "new"},
        }
        if choices := range(0 if has_cycles else number + 1, count):
            targets = [(number + 1) % count, *random.choices(choices, k=2)]
            after, other, item = ({"$ref": f"#/$defs/Part{each}"} for each in targets)
            properties |= {"next": after, "other": other, "parts": {"type": "array", "items": item}}
        shape = {"type": "object", "properties": properties, "required": ["name"]}
        definitions[f"Part{number}"] = shape
    tool = {"name": "look_up", "arguments": {"$ref": "#/$defs/Part0"}}
    return {"description": "Look up a part.", "x-tool": tool, "$defs": definitions}


def run(*arguments: str, folder: Path) -> tuple[float, float]:
    """The seconds on the clock, and the peak MiB, of Python with these arguments."""
    began = time.perf_counter()
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    pid = os.posix_spawn(sys.executable, [sys.executable, *arguments], environment)
    _, status, usage = os.wait4(pid, 0)
    if status:
        sys.exit(f"python {' '.join(arguments)} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def measure(document: dict[str, object]) -> tuple[float, float, float, float]:
    """Seconds and MiB to generate, the package's KiB, and seconds to its first validation."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source, out = folder / "shapes.json", folder / "shapes"
        source.write_text(json.dumps(document))
        seconds, mib = run("-m", "nod", "codegen", str(source), "--out", str(out), folder=folder)
        size = sum(file.stat().st_size for file in out.iterdir()) / 1024
        return seconds, mib, size, run("-c", FIRST_CALL, folder=folder)[0]


def main() -> int:
    """Print the measurements, and fail if a target is missed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="runs of each schema (default: 3)")
    parser.add_argument("--definitions", type=int, default=300)
    options = parser.parse_args()
    if min(options.runs, options.definitions) < 1:
        parser.error("every number must be at least 1")

    print(f"{options.definitions} definitions, median of {options.runs}")
    print(f"{'wall s':>8}{'peak MiB':>10}{'KiB':>7}{'first use s':>13}  references")
    met = True
    for label, has_cycles in (("only to later ones", False), ("in cycles", True)):
        document = schema(options.definitions, has_cycles=has_cycles)
        runs = [measure(document) for _ in range(options.runs)]
        seconds, mib, size, first = (Spread.of(each).median for each in zip(*runs, strict=True))
        print(f"{seconds:8.1f}{mib:10.0f}{size:7.0f}{first:13.1f}  {label}")
        met = met and seconds < TARGET_SECONDS and mib < TARGET_MIB
    print(f"target under {TARGET_SECONDS} s and {TARGET_MIB} MiB: {'met' if met else 'MISSED'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
