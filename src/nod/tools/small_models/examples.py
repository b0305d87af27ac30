"""Few-shot examples that show a small model how the tools are used.

A small model follows examples far better than descriptions. With only a description, it invents
tools such as `mkdir` and omits arguments. The file names here are unlikely ones, so that a call
that is copied verbatim does no harm.
"""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Step:
    tool: str
    arguments: dict[str, Any]
    result: str


@dataclass(frozen=True)
class Example:
    prompt: str
    steps: list[Step]
    answer: str
    parallel: bool = False
    """Whether its calls are in one reply."""


def _bash(command: str, output: str = "") -> Step:
    return Step("bash", {"command": command}, f"{output}\n[exit code 0]".lstrip())


def _read(path: str, text: str) -> Step:
    lines = (f"{number}\t{line}" for number, line in enumerate(text.splitlines(), 1))
    return Step("read", {"file_path": path}, "\n".join(lines))


def _edit(path: str, old: str, new: str) -> Step:
    arguments = {"file_path": path, "old": old, "updated": new}
    return Step("edit", arguments, f"Edited {path} at line 2.")


def _rename(path: str, to: str) -> Step:
    return Step("rename", {"path": path, "to": to}, f"Renamed to {to}.")


def _write(path: str, text: str) -> Step:
    return Step("write", {"file_path": path, "text": text}, f"Created {path}.")


BASE_EXAMPLES = [
    Example("Make a directory demo_out.", [_bash("mkdir demo_out")], "I made demo_out."),
    Example(
        "Create demo_hi.py, which prints hi twice.",
        [_write("demo_hi.py", 'for _ in range(2):\n    print("hi")\n')],
        "I created demo_hi.py.",
    ),
    Example(
        "Where is load_demo, and what does it take?",
        [Step("grep", {"pattern": "load_demo"}, "lib/demo.py:3:def load_demo(year):")],
        "It is in lib/demo.py, and takes a year: `def load_demo(year):`",
    ),
    Example(
        "half in demo.py is wrong. Fix it.",
        [_read("demo.py", "def half(n):\n    return n / 3"), _edit("demo.py", "n / 3", "n / 2")],
        "I changed `n / 3` to `n / 2`.",
    ),
    Example(
        "Run demo_sum.py.", [_bash("python demo_sum.py", "total: 41")], "The output is:\ntotal: 41"
    ),
    Example(
        "Update the pet from cat to dog in demo.txt and demo.md.",
        [_edit("demo.txt", "cat", "dog"), _edit("demo.md", "cat", "dog")],
        "I changed both files.",
        parallel=True,
    ),
]
"""One for each tool's main use."""

OPTIONAL_EXAMPLES = [
    Example("Rename demo_1.c to demo_2.c.", [_rename("demo_1.c", "demo_2.c")], "I renamed it."),
    Example(
        "Move demo.log under demo_old.", [_rename("demo.log", "demo_old/demo.log")], "I moved it."
    ),
    Example("Copy demo.db to demo_2.db.", [_bash("cp demo.db demo_2.db")], "I copied it."),
    Example("Delete demo_junk.tmp.", [_bash("rm demo_junk.tmp")], "I deleted it."),
    Example(
        "How many lines are in demo.csv?", [_bash("wc -l demo.csv", "58 demo.csv")], "58 lines."
    ),
    Example(
        "Count the lines that contain WARN in demo.log.",
        [_bash("grep -c WARN demo.log", "26")],
        "26 lines.",
    ),
    Example(
        "What does node demo.js print as output?",
        [_bash("node demo.js", "ready in 3 steps")],
        "The output is:\nready in 3 steps",
    ),
    Example(
        "Run npm test, and count how many tests fail.",
        [_bash("npm test", "5 passed, 2 failed")],
        "5 passed, and 2 failed.",
    ),
    Example(
        "Run cargo demo for its output.",
        [_bash("cargo demo", "ready in 3 steps")],
        "The output is:\nready in 3 steps",
    ),
    Example(
        "Find a FIXME, and tell me what it says.",
        [Step("grep", {"pattern": "FIXME"}, "demo.c:8:// FIXME: free the buffer")],
        'It says "FIXME: free the buffer", in demo.c.',
    ),
    Example(
        "Read demo_1.cfg and demo_2.cfg, and compare their sizes.",
        [_read("demo_1.cfg", "size=3"), _read("demo_2.cfg", "size=7")],
        "It is 3 in demo_1.cfg, and 7 in demo_2.cfg.",
        parallel=True,
    ),
    Example(
        "Change demo.toml's width from 9 to 14.",
        [_edit("demo.toml", "width = 9", "width = 14")],
        "It is now 14.",
    ),
    Example(
        "Set demo.ini to a dark theme.",
        [
            _read("demo.ini", "[ui]\ntheme = light"),
            _edit("demo.ini", "theme = light", "theme = dark"),
        ],
        "I changed light to dark.",
    ),
    Example(
        "Add plums to the end of demo_list.txt.",
        [Step("append", {"file_path": "demo_list.txt", "line": "plums"}, "Added the line.")],
        "I added plums as its last line.",
    ),
    Example(
        "Rename tmp to buffer everywhere that demo.js uses it.",
        [_edit("demo.js", "tmp", "buffer")],
        "I renamed it everywhere.",
    ),
    Example(
        "A test fails on a bug in demo.py. Fix it.",
        [_read("demo.py", "def twice(n):\n    return n * 3"), _edit("demo.py", "n * 3", "n * 2")],
        "I changed `n * 3` to `n * 2`.",
    ),
    Example(
        "Write size 3 to a JSON file, demo.json.",
        [_write("demo.json", '{"size": 3}\n')],
        "I created demo.json.",
    ),
    Example(
        "Create two notes: up in demo_x.txt and down in demo_y.txt.",
        [_write("demo_x.txt", "up\n"), _write("demo_y.txt", "down\n")],
        "I created both files.",
        parallel=True,
    ),
]
"""The one most similar to the user's prompt is added last, where it has the most influence."""
