"""Works out what a bash command line would run, without running it."""

from nod.permissions.shell.analysis import Analysis, analyse
from nod.permissions.shell.parts import Part
from nod.permissions.shell.path_scan import scan_paths
from nod.permissions.shell.words import GLOB, UNKNOWN, Words

__all__ = ["GLOB", "UNKNOWN", "Analysis", "Part", "Words", "analyse", "scan_paths"]
