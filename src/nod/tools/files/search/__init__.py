"""The `glob` and `grep` tools, and the search for paths similar to a wrong one."""
