"""Lists what lies below folders, for searches that stop at a limit."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress


def breadth_first(
    folders: Iterable[str], enters: Callable[[os.DirEntry[str]], bool] = lambda entry: True
) -> Iterator[os.DirEntry[str]]:
    """It follows no link, and passes over what cannot be listed. `enters` may skip a subfolder."""
    waiting = deque(folders)
    while waiting:
        with suppress(OSError), os.scandir(waiting.popleft()) as entries:
            for entry in entries:
                yield entry
                if entry.is_dir(follow_symlinks=False) and enters(entry):
                    waiting.append(entry.path)
