"""Matching the patterns of rules against paths, commands and URLs."""
