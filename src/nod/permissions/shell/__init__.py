"""Works out what a bash command line would run, without running it."""

from nod.permissions.shell.analysis import Analysis, analyse
from nod.permissions.shell.path_scan import scan_paths
from nod.permissions.shell.words import UNKNOWN, Words

__all__ = ["UNKNOWN", "Analysis", "Words", "analyse", "scan_paths"]
