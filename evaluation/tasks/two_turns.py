"""A second prompt that leans on the first."""

from evaluation.task import Task

TASKS = [
    Task(
        "two-turns-change",
        ("What is the value of LIMIT in limits.py?", "Change it to 250."),
        {"limits.py": "LIMIT = 125\nBURST = 8\n"},
        "sed -i s/125/250/ limits.py",
    ),
    Task(
        "two-turns-run",
        (
            "Create answer.py that prints the result of 123 * 45.",
            "Now run it and tell me the output.",
        ),
        {"README.md": "# Sums\n"},
        "echo 'print(123 * 45)' > answer.py; python answer.py",
        answer="5,?535",
        check="python answer.py | grep -q 5535",
    ),
    Task(
        "two-turns-title",
        ("What is the title of the page in index.html?", "Change the title to Harbour News."),
        {"index.html": "<head><title>Old Bulletin</title></head>\n<p>Welcome.</p>\n"},
        "sed -i 's/Old Bulletin/Harbour News/' index.html",
    ),
    Task(
        "two-turns-delete",
        ("Which file in this folder ends in .bak?", "Delete it."),
        {"ledger.csv": "a,1\n", "ledger_old.bak": "a,0\n"},
        "rm ledger_old.bak",
    ),
    Task(
        "two-turns-append",
        ("Create shopping.txt with the line: milk", "Add a second line to it: bread"),
        {"README.md": "# Lists\n"},
        r"printf 'milk\nbread\n' > shopping.txt",
    ),
    Task(
        "two-turns-save",
        (
            "Read server.conf and tell me the hostname.",
            "Write that hostname into a new file host.txt.",
        ),
        {"server.conf": "hostname = kestrel-04\nport = 9100\n"},
        "echo kestrel-04 > host.txt",
        check="grep -q kestrel-04 host.txt",
    ),
]
