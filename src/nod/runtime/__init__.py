"""The host, its live sessions, and the one place where a session is built."""
