"""The figures of the command tools. Times are in seconds, and sizes in bytes."""

TIMEOUT = 120
GRACE = 2
"""Between terminate and kill, on a timeout, for `job_kill` and when the session closes."""
HASTY_GRACE = 0.2
"""The same, on a cancel, while the user waits."""
LATE_OUTPUT = 0.25
"""After the shell's end, while a child of it holds its output open."""
SHOW_INTERVAL = 0.1
SHOWN_AT_ONCE = 16 * 1024
TAIL = 50_000
OUTPUT_FILE = 64 * 1024 * 1024
OUTPUT_FILES = 1024 * 1024 * 1024
"""Together, in a session and its children."""
RUNNING_JOBS = 32
LINGERING = 32
"""Commands that have ended, and whose processes live on."""
