"""Give nod and pi the same small tasks on the same real model, and compare what they solve."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path

from evaluation.agents import AGENTS, Model
from evaluation.attempt import Attempt, attempt
from evaluation.report import table
from evaluation.tasks import KEPT_ASIDE, TASKS
from tests.interop.ollama_server import serve


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m evaluation", description=__doc__)
    add = parser.add_argument
    add("--model", help="provider/id, or an id at NOD_BASE_URL (default: a small local model)")
    add("--agents", nargs="+", choices=AGENTS, default=AGENTS, help="(default: both)")
    add("--only", nargs="+", default=["*"], metavar="PATTERN", help="tasks by name, as in 'edit-*'")
    add("--tuning", action="store_true", help="leave out the tasks that are kept aside")
    add("--out", type=Path, default=Path(".eval"), help="where transcripts go (default: .eval)")
    return parser.parse_args()


@contextmanager
def open_model(id_: str | None) -> Iterator[Model]:
    if id_:
        # The model's commands can read what the agent gets, so that is the one key that it needs.
        provider = "NOD" if "NOD_BASE_URL" in os.environ else id_.partition("/")[0].upper()
        names = [f"{provider}_API_KEY", "NOD_BASE_URL", "HTTPS_PROXY", "NO_PROXY"]
        yield Model(id_, {name: os.environ[name] for name in names if name in os.environ})
        return
    folder = Path(os.environ["INTEROP_MODEL"])
    if (folder / "refused").exists():
        raise RuntimeError((folder / "refused").read_text())
    with serve(Path(os.environ["INTEROP_CONDA"], "bin/ollama"), folder) as ollama:
        yield Model(ollama.model, {"NOD_BASE_URL": ollama.base_url})


def main() -> None:
    options = parse()
    tasks = [
        task
        for kind in TASKS.values()
        for task in kind
        if any(fnmatch(task.name, pattern) for pattern in options.only)
        and not (options.tuning and task.name in KEPT_ASIDE)
    ]
    if not tasks:
        raise RuntimeError(f"No task has a name like {' or '.join(options.only)}.")
    if options.model and "/" not in options.model and "NOD_BASE_URL" not in os.environ:
        raise RuntimeError("Write the model as provider/id, or set NOD_BASE_URL.")
    results: dict[str, dict[str, Attempt]] = {name: {} for name in options.agents}
    with open_model(options.model) as model:
        for name, attempts in results.items():  # One agent at a time keeps the server's cache warm.
            for task in tasks:
                done = attempt(AGENTS[name], model, task, options.out / name / task.name)
                attempts[task.name] = done
                line = f"{name:4}{task.name:22}{done.seconds:4.0f} s  {done.fault or 'solved'}"
                print(line, file=sys.stderr)
    print(f"\n{model.id}", *table(results), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except RuntimeError as error:
        sys.exit(f"evaluation: {error}")
