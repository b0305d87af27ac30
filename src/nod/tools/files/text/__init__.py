"""Encodings, line endings and diffs of text files."""
