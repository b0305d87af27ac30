"""Grades the reference client again and again, with a new seed each time and every core busy.

python -m tests.conformance.stability [--protocol N] [--runs COUNT] [--seed FIRST]

It exits with 1 unless each run passes, and gives each requirement the same status.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"
CLIENTS = {1: EXAMPLES / "reference_client.py", 2: EXAMPLES / "reference_client_v2.py"}
SPIN = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): pass"


@contextmanager
def busy_cores():
    with ExitStack() as stack:
        for _ in range(os.cpu_count() or 1):
            spinner = subprocess.Popen([sys.executable, "-c", SPIN, str(os.getpid())])
            stack.enter_context(spinner)
            stack.callback(spinner.kill)
        yield


def grade(protocol, seed):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "report.json")
        options = [f"--protocol={protocol}", f"--seed={seed}", f"--json={file}"]
        client = [sys.executable, CLIENTS[protocol], "{agent}"]
        command = [sys.executable, "-m", "nod", "check-client", *options, "--", *client]
        done = subprocess.run(command, capture_output=True, text=True)
        if not file.exists():
            sys.exit(done.stderr)
        return json.loads(file.read_text("utf-8"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--protocol", type=int, choices=CLIENTS, default=1)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0, help="that of the first run")
    given = parser.parse_args()
    first, is_stable = {}, True
    with busy_cores():
        for seed in range(given.seed, given.seed + given.runs):
            report = grade(given.protocol, seed)
            statuses = {each["id"]: each["status"] for each in report["requirements"]}
            first = first or statuses
            counts = dict(Counter(statuses.values()))
            print(
                f"Seed {seed}: {report['verdict']} in {report['seconds']} s, {counts}", flush=True
            )
            for each in report["requirements"]:
                if each["status"] == "fail" or each["status"] != first[each["id"]]:
                    print(f"  {each['id']}: {each['status']}. {each.get('detail', '')}")
            is_stable &= report["verdict"] == "pass" and statuses == first
    print("Every run gave the same statuses." if is_stable else "A run failed, or differed.")
    return not is_stable


if __name__ == "__main__":
    sys.exit(main())
