"""The tasks, by kind. Never read the transcripts of those that are kept aside in order to tune."""

from importlib import import_module

from evaluation.task import Task
from evaluation.tasks import independent

KINDS = ("read", "find", "create", "edit", "run", "rename", "fix", "two_files", "two_turns")

_OWN: dict[str, list[Task]] = {kind: import_module(f"{__name__}.{kind}").TASKS for kind in KINDS}

TASKS = {kind: [*_OWN[kind], *independent.TASKS[kind]] for kind in KINDS}
EVERY_THIRD = {task.name for tasks in _OWN.values() for task in tasks[2::3]}
INDEPENDENT = {task.name for tasks in independent.TASKS.values() for task in tasks}
KEPT_ASIDE = EVERY_THIRD | INDEPENDENT
