"""Rename or move a file, or rename something in one."""

from evaluation.task import Task

TASKS = [
    Task(
        "rename-file",
        "Rename draft.txt to final.txt.",
        {"draft.txt": "The meeting is at noon.\nBring the figures.\n"},
        "mv draft.txt final.txt",
    ),
    Task(
        "rename-function",
        "In util.py, rename the function calc to compute_total.",
        {"util.py": "def calc(prices):\n    return sum(prices)\n"},
        "sed -i s/calc/compute_total/ util.py",
    ),
    Task(
        "rename-move",
        "Move notes.md into the docs folder.",
        {"notes.md": "# Notes\n\nOrder more paper.\n", "docs/index.md": "# Docs\n"},
        "mv notes.md docs",
    ),
    Task(
        "rename-variable",
        "Rename the variable cnt to total everywhere in sum.py.",
        {"sum.py": "cnt = 0\nfor n in range(5):\n    cnt += n\nprint(cnt)\n"},
        "sed -i s/cnt/total/ sum.py",
    ),
    Task(
        "rename-folder",
        "Rename the folder img to images.",
        {"img/logo.svg": "<svg></svg>\n", "README.md": "# Site\n"},
        "mv img images",
    ),
    Task(
        "rename-class",
        "Rename the class Cart to Basket in shop.py.",
        {"shop.py": "class Cart:\n    def __init__(self):\n        self.items = []\n"},
        "sed -i s/Cart/Basket/ shop.py",
    ),
]
