"""`@path` in an instruction file, which brings another file with it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from nod.config.instructions import ALL_NAMES
from nod.config.markdown_files import read_text
from nod.system.paths import resolve

MAX_DEPTH = 5
MAX_IMPORTS = 200
MAX_MENTIONS = 1000
"""Of all files together, with those that name a file again or name none."""

_MAX_SCANNED_CHARACTERS = 128 * 1024
_TEXT_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown", ".txt", ".rst")
_MENTION = re.compile(r"""(?<![^\s(*"'])@((?:\\ |[^\s#]){1,1024})""")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_PUNCTUATION = ".,;:!?)*\"'"


def imports_of(file: Path, text: str, user_home: Path) -> Iterator[Path]:
    """The files that `text` imports. `@alice` is none, unless there is such a file."""
    mentions = _mentions(text[:_MAX_SCANNED_CHARACTERS])
    folders = (file.parent, Path(resolve(file)).parent) if mentions else ()
    for mention in mentions:
        names = [mention.rstrip(_PUNCTUATION), mention]
        names = [f"{user_home}{name[1:]}" if name.startswith("~/") else name for name in names]
        paths = [Path(os.path.normpath(folder / name)) for folder in folders for name in names]
        if path := next(filter(os.path.isfile, paths), None):
            yield path
        elif paths[0].suffix in _TEXT_SUFFIXES:
            yield paths[0]


def imported_instructions(folder: Path) -> set[Path]:
    """The prose files that the instruction files of `folder` import, at any depth."""
    found: set[Path] = set()
    level = [folder / name for name in ALL_NAMES]
    for _ in range(MAX_DEPTH):
        imported: list[Path] = []
        for file in level:
            with suppress(ValueError, OSError):
                mentioned = imports_of(file, read_text(file), Path.home())
                imported += islice(mentioned, MAX_MENTIONS - len(imported))
        level = [each for each in dict.fromkeys(imported) if each not in found][:MAX_IMPORTS]
        found.update(level)
    return {each for each in found if each.suffix in _TEXT_SUFFIXES}


@lru_cache(maxsize=256)
def _mentions(text: str) -> list[str]:
    """Those outside code and comments."""
    if not _MENTION.search(text):
        return []
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable(
        ["fence", "code", "list", "blockquote", "heading", "backticks"]
    )
    spans = (span for block in parser.parse(text) for span in block.children or ())
    prose = _COMMENT.sub("", " ".join(span.content for span in spans if span.type == "text"))
    found = dict.fromkeys(each.replace("\\ ", " ") for each in _MENTION.findall(prose))
    return list(found)[:MAX_IMPORTS]
