"""`find ... | xargs wc -l`. The list is made beforehand, to check each file in it."""

import re
from dataclasses import replace
from itertools import takewhile

from nod.permissions.reading.options import GlobMatch, MayDoMore
from nod.permissions.reading.place import MAX_CHECKED_PATHS, Place
from nod.permissions.reading.programs import PROGRAMS
from nod.permissions.shell import Part

_READERS = ("cat", "grep", "head", "rg", "tail", "wc")


def check_xargs(part: Part, source: Part | None, place: Place) -> None:
    """`source` is the part before it, if that only reads."""
    words = place.expand(part.literal[1:])
    options = list(takewhile(("-0", "-r").__contains__, words))
    name, *arguments = words[len(options) :] or [""]
    if name not in _READERS or any(isinstance(each, GlobMatch) for each in words):
        raise MayDoMore("what it runs is not known to only read")
    if source is None or source.variables or not part.is_piped or "&" in part.joint:
        raise MayDoMore("its input is not known")
    if source.words[0] != "find" and source.words[:2] != ("git", "ls-files"):
        raise MayDoMore("its input is no list of files")
    place.require_settled()
    place.require_program(name)
    listed = place.probe(*place.expand(source.literal))
    if "-0" not in options and re.search(r"""[ \t\r\v\f\0'"\\]""", listed):
        raise MayDoMore("xargs would split or unquote a name")
    files = [GlobMatch(each) for each in listed.split("\0" if "-0" in options else "\n") if each]
    if len(files) > MAX_CHECKED_PATHS or any(each.startswith("-") for each in files):
        raise MayDoMore("it is given too much, or an option")
    PROGRAMS[name]([*arguments, *files], replace(place, is_piped=False))
