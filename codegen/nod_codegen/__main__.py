"""`python -m nod_codegen [--check]`, run from the root of a checkout."""

import argparse
import sys
from pathlib import Path

from nod_codegen.errors import SchemaError
from nod_codegen.output import drift, write
from nod_codegen.project import PACKAGE, REFERENCE, generate


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m nod_codegen", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail on drift")
    check = parser.parse_args().check
    try:
        files, warnings = generate(Path("schemas"))
    except SchemaError as error:
        sys.exit(str(error))
    if warnings:
        sys.exit("\n".join(warnings))
    stale = drift(files, owned=[PACKAGE, REFERENCE])
    if check and stale:
        sys.exit("Out of date; run `make generate`:" + "".join(f"\n  {path}" for path in stale))
    write(files, stale)
    return 0


if __name__ == "__main__":
    sys.exit(main())
