"""Secret files, protected paths, and the files that a command touches."""
