"""Limits of the command tools."""

DEFAULT_TIMEOUT_SECONDS = 120
GRACE_SECONDS = 2
"""From SIGTERM to SIGKILL on a timeout, for `job_kill` and when the session closes."""
CANCEL_GRACE_SECONDS = 0.2
"""The same on a cancel, where the user is waiting."""
LATE_OUTPUT_SECONDS = 0.25
"""How long output is read after the shell exits, if a child keeps the pipe open."""
SHOW_INTERVAL_SECONDS = 0.1
MAX_SHOWN_BYTES = 16 * 1024
MAX_TAIL_BYTES = 50_000
MAX_OUTPUT_FILE_BYTES = 64 * 1024 * 1024
MAX_TOTAL_OUTPUT_BYTES = 1024 * 1024 * 1024
"""For a session and its children together."""
MAX_RUNNING_JOBS = 32
MAX_LINGERING_COMMANDS = 32
"""Finished commands that still have processes running."""
