"""The tasks, by kind. Every third is kept aside: never read its transcripts to tune."""

from importlib import import_module

from evaluation.task import Task

KINDS = ("read", "find", "create", "edit", "run", "rename", "fix", "two_files", "two_turns")

TASKS: dict[str, list[Task]] = {kind: import_module(f"{__name__}.{kind}").TASKS for kind in KINDS}
KEPT_ASIDE = {task.name for tasks in TASKS.values() for task in tasks[2::3]}
