"""Run something, and report what came of it."""

from evaluation.task import Task

TASKS = [
    Task(
        "run-python",
        "Run stats.py and tell me what it prints.",
        {"stats.py": "print(sum(n * n for n in range(1, 40)))\n"},
        "python stats.py",
        answer="20,?540",
    ),
    Task(
        "run-count",
        "How many lines does access.log have?",
        {"access.log": "".join(f"GET /page/{n * 7 % 10}\n" for n in range(137))},
        "wc -l access.log",
        answer=r"\b137\b",
    ),
    Task(
        "run-shell",
        "Run ./build.sh and tell me the build number.",
        {"build.sh": '#!/bin/sh\necho "build number $((37 * 113))"\n'},
        "./build.sh",
        answer="4,?181",
    ),
    Task(
        "run-tests",
        "Run the tests with pytest. How many pass?",
        {
            "test_numbers.py": (
                "import pytest\n\n\n@pytest.mark.parametrize('n', range(13))\n"
                "def test_small(n):\n    assert n < 20\n"
            )
        },
        "pytest -q -p no:cacheprovider",
        answer=r"\b13\b|thirteen",
    ),
    Task(
        "run-make",
        "Run make greeting and show me the output.",
        {"Makefile": "greeting:\n\t@echo olleh ereht | rev\n"},
        "make greeting",
        answer="there hello",
    ),
    Task(
        "run-argument",
        "Run python convert.py 451 and report the result.",
        {"convert.py": "import sys\n\nprint(round((int(sys.argv[1]) - 32) * 5 / 9, 1), 'C')\n"},
        "python convert.py 451",
        answer=r"232\.8",
    ),
]
