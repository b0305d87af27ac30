"""Finds and opens the sessions that commands and flags name."""
