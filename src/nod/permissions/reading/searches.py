"""Checks for programs that open files: those that they name, and those that they search."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import product, starmap

from nod.permissions.reading.options import Arguments, MayDoMore, Options
from nod.permissions.reading.place import Place, entries_below

_GREP = Options(
    "abcEFGHhIiLlnoPqRrsvwx",
    "ABCem",
    "after-context= before-context= color context= count exclude= exclude-dir= extended-regexp "
    "files-with-matches files-without-match fixed-strings ignore-case include= invert-match "
    "line-buffered line-number max-count= no-filename only-matching quiet recursive regexp= "
    "with-filename word-regexp",
    r"-\d+",
)
_RG = Options(
    "cFHIilNnoPqSsUuvwx",
    "ABCeMmgtT",
    "after-context= before-context= case-sensitive color= column context= count count-matches "
    "files files-with-matches files-without-match fixed-strings glob= heading hidden iglob= "
    "ignore-case invert-match line-number max-columns= max-count= max-depth= multiline "
    "no-filename no-heading no-ignore no-messages only-matching regexp= smart-case sort= type= "
    "type-not= vimgrep with-filename word-regexp",
)
_RG_SWITCHES = ("-u", "--hidden", "--no-ignore")
_RG_FILTERS = ("-g", "-t", "-T", "--glob", "--iglob", "--max-depth", "--type", "--type-not")
"""With the switches, these choose the files."""


def late_files(arguments: Arguments, place: Place) -> list[str]:
    """The words of late options that name a file, which a program of BSD would read."""
    return [each for each in arguments.late if os.path.lexists(os.path.join(place.folder, each))]


def require_files(arguments: Arguments, place: Place) -> list[str]:
    """Check the operands as files to be read, and give their real paths."""
    late = late_files(arguments, place)
    paths = {each: place.require_content(each) for each in (*arguments.operands, *late) if each}
    return [paths[each] for each in arguments.operands if each]


def check_grep(words: list[str], place: Place) -> None:
    arguments = _GREP.parse(words)
    arguments.take_script("-e", "--regexp")
    paths = require_files(arguments, place)
    if arguments.has("-r", "-R", "--recursive"):
        place.require_settled()
        for folder in paths or [place.require_name(".")]:
            place.require_listed(_searched_by_grep(folder, arguments, place))


def _searched_by_grep(folder: str, arguments: Arguments, place: Place) -> Iterator[str]:
    """Only the filters that every grep reads alike are followed, so it may search fewer."""
    wanted = arguments.values("--include")
    is_simple = all(re.fullmatch(r"[\w.*-]+", each) for each in wanted)
    is_narrowed = wanted and is_simple and not arguments.has("--exclude")
    skipped = {each for each in arguments.values("--exclude-dir") if re.fullmatch(r"[\w.-]+", each)}
    for entry in entries_below(folder, lambda name: name not in skipped):
        if entry.is_symlink():
            if not arguments.has("-R"):
                continue
            if os.path.isdir(place.require_content(entry.path)):
                raise MayDoMore(f"it follows {entry.path}")
        if entry.is_dir():
            continue
        spellings = product((entry.name, entry.path), wanted)  # BSD matches the whole path too.
        if not is_narrowed or any(starmap(fnmatchcase, spellings)):
            yield entry.path


def check_rg(words: list[str], place: Place) -> None:
    """Ignore files and types decide what ripgrep searches, so it is asked for the list."""
    arguments = _RG.parse(words)
    if "RIPGREP_CONFIG_PATH" in place.environ:
        raise MayDoMore("a file gives ripgrep more options")
    if any(each.startswith("=") for each in arguments.values(*_RG_FILTERS)):
        raise MayDoMore("ripgrep may drop the `=` of `-g=x`")
    if not (is_listing := arguments.has("--files")):
        arguments.take_script("-e", "--regexp")
    paths = require_files(arguments, place)
    if not any(map(os.path.isdir, paths)) and (paths or (place.is_piped and not is_listing)):
        return
    place.require_settled()
    choosing = [name for name, _ in arguments.options if name in _RG_SWITCHES]
    choosing += [word for pair in arguments.options if pair[0] in _RG_FILTERS for word in pair]
    listed = place.probe("rg", "--files", "-0", *choosing, "--", *arguments.operands, codes=(0, 1))
    place.require_listed(filter(None, listed.split("\0")))
