"""The `read` and `read_image` tools."""
