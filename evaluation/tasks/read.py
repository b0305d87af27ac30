"""Answer from a file that the prompt names."""

from evaluation.task import Task

TASKS = [
    Task(
        "read-port",
        "Which port does the server listen on? It is set in config.json.",
        {
            "config.json": '{\n  "host": "0.0.0.0",\n  "port": 8417,\n  "workers": 3\n}\n',
            "README.md": "# Relay\n",
        },
        "grep port config.json",
        answer="8417",
    ),
    Task(
        "read-version",
        "What version is in pyproject.toml?",
        {
            "pyproject.toml": (
                '[project]\nname = "tally"\nversion = "2.14.6"\nrequires-python = ">=3.9"\n'
            ),
            "tally.py": "COUNT = 0\n",
        },
        "grep ^version pyproject.toml",
        answer=r"2\.14\.6",
    ),
    Task(
        "read-licence",
        "Look at package.json and tell me which license the package uses.",
        {
            "package.json": (
                '{\n  "name": "widgets",\n  "version": "0.3.0",\n  "license": "MPL-2.0"\n}\n'
            ),
            "index.js": "export {};\n",
        },
        "grep license package.json",
        answer="MPL|Mozilla",
    ),
    Task(
        "read-nested",
        "What is the value of MAX_RETRIES in settings.py?",
        {
            "app/core/settings.py": "TIMEOUT = 30\nMAX_RETRIES = 17\nDEBUG = False\n",
            "app/main.py": "print('up')\n",
        },
        "grep MAX_RETRIES app/core/settings.py",
        answer=r"\b17\b",
    ),
    Task(
        "read-csv",
        "In data/prices.csv, how much does a lantern cost?",
        {
            "data/prices.csv": "item,price\nrope,12.50\nlantern,38.25\ntent,149.00\n",
            "data/stock.csv": "item,count\nrope,4\nlantern,9\n",
        },
        "grep lantern data/prices.csv",
        answer=r"38\.25",
    ),
    Task(
        "read-notes",
        "According to docs/release.md, on which weekday do we deploy?",
        {
            "docs/release.md": (
                "# Releasing\n\n"
                "Freeze the branch first.\nWe deploy every Thursday, after the tests pass.\n"
            ),
            "docs/style.md": "# Style\n\nUse four spaces.\n",
        },
        "grep deploy docs/release.md",
        answer="Thursday",
    ),
]
