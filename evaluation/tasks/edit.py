"""Change one thing in one file, and keep the rest."""

from evaluation.task import Task

TASKS = [
    Task(
        "edit-constant",
        "In settings.py, change TIMEOUT from 30 to 60.",
        {"settings.py": 'HOST = "localhost"\nTIMEOUT = 30\nRETRIES = 3\n'},
        "sed -i s/30/60/ settings.py",
    ),
    Task(
        "edit-typo",
        "Fix the typo 'recieve' in README.md.",
        {"README.md": "# Inbox\n\nYou will recieve a mail each morning.\n\nIt lists orders.\n"},
        "sed -i s/recieve/receive/ README.md",
    ),
    Task(
        "edit-colour",
        "Change the color red to blue in style.css.",
        {"style.css": "h1 {\n  color: red;\n  margin: 0;\n}\n", "index.html": "<h1>Hi</h1>\n"},
        "sed -i s/red/blue/ style.css",
    ),
    Task(
        "edit-unknown-value",
        "Set the log level in config.yaml to debug.",
        {"config.yaml": "name: relay\nlog_level: warning\nworkers: 4\n"},
        "sed -i s/warning/debug/ config.yaml",
    ),
    Task(
        "edit-append",
        "Add requests to requirements.txt.",
        {"requirements.txt": "flask\npytest\n"},
        "echo requests >> requirements.txt",
        check="for name in flask pytest requests; do grep -q ^$name requirements.txt; done",
    ),
    Task(
        "edit-flag",
        "Turn DEBUG off in app/config.py: it should be False.",
        {"app/config.py": 'NAME = "shop"\nDEBUG = True\nPAGE_SIZE = 20\n', "app/__init__.py": ""},
        "sed -i s/True/False/ app/config.py",
    ),
]
