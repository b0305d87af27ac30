"""The `write` and `edit` tools."""
