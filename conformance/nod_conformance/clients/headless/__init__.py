"""Running a client that needs no user: a command, or a Python function."""
