"""Make a file or a folder."""

from evaluation.task import Task

TASKS = [
    Task(
        "create-text",
        "Create a file named hello.txt that contains the text: Hello, world",
        {"README.md": "# Scratch\n"},
        "echo 'Hello, world' > hello.txt",
        check="grep -q '^Hello, world' hello.txt",
    ),
    Task(
        "create-function",
        "Create square.py with a function square(n) that returns n times n.",
        {"README.md": "# Maths\n"},
        r"printf 'def square(n):\n    return n * n\n' > square.py",
        check="python -c 'from square import square; assert square(7) == 49'",
    ),
    Task(
        "create-ignore",
        "Add a .gitignore file that ignores the node_modules folder.",
        {"index.js": "console.log(1);\n"},
        "echo node_modules > .gitignore",
        check="git check-ignore -q node_modules/a.js",
    ),
    Task(
        "create-folder",
        "Make a folder called reports.",
        {"main.py": "print('report')\n"},
        "mkdir reports",
        check="test -d reports",
    ),
    Task(
        "create-json",
        "Write a JSON file config/app.json with the key debug set to true.",
        {"app.py": "import json\n"},
        """mkdir config; echo '{"debug": true}' > config/app.json""",
        check="python -m json.tool config/app.json | grep -q '\"debug\": true'",
    ),
    Task(
        "create-script",
        "Write a Python script count.py that prints the numbers 1 to 5, one per line.",
        {"notes.txt": "Counting.\n"},
        "echo 'for n in range(1, 6): print(n)' > count.py",
        check='test "$(python count.py)" = "$(seq 5)"',
    ),
]
