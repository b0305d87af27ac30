"""Work that takes two files."""

from evaluation.task import Task

TASKS = [
    Task(
        "two-files-create",
        "Create two files: a.txt containing the word apple and b.txt containing the word banana.",
        {"README.md": "# Fruit\n"},
        "echo apple > a.txt; echo banana > b.txt",
    ),
    Task(
        "two-files-version",
        "Change the version from 1.4.0 to 1.5.0 in both setup.cfg and version.py.",
        {
            "setup.cfg": "[metadata]\nname = tally\nversion = 1.4.0\n",
            "version.py": '__version__ = "1.4.0"\n',
        },
        "sed -i s/1.4.0/1.5.0/ setup.cfg version.py",
    ),
    Task(
        "two-files-year",
        "Replace 2023 with 2024 in LICENSE and in footer.html.",
        {
            "LICENSE": "Copyright 2023 The authors\n\nAll rights reserved.\n",
            "footer.html": "<footer>Since 2023</footer>\n",
        },
        "sed -i s/2023/2024/ LICENSE footer.html",
    ),
    Task(
        "two-files-compare",
        "Read dev.ini and prod.ini. What is the pool_size in each?",
        {"dev.ini": "[db]\npool_size = 6\n", "prod.ini": "[db]\npool_size = 48\n"},
        "grep pool_size *.ini",
        answer=r"(?s)(?=.*\b6\b)(?=.*\b48\b)",
    ),
    Task(
        "two-files-import",
        "Rename the function fetch to download in net.py, and update main.py, which uses it.",
        {
            "net.py": "def fetch(url):\n    return url\n",
            "main.py": 'from net import fetch\n\nprint(fetch("a"))\n',
        },
        "sed -i s/fetch/download/ net.py main.py",
    ),
    Task(
        "two-files-join",
        "Combine part1.txt and part2.txt into a new file all.txt.",
        {"part1.txt": "The tide was low.\n", "part2.txt": "The boats lay on the sand.\n"},
        "cat part1.txt part2.txt > all.txt",
    ),
]
