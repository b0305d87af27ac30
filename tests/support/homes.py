"""What lies in a home, byte for byte."""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def files_with(folder, word):
    """The names of the files that hold `word` anywhere, their free space included."""
    return sorted(path.name for path, data in contents(folder).items() if word.encode() in data)
