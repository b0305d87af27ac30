"""Lets a confined command use Unix sockets of its own, and none of the host's. Needs Linux 7.1.

Landlock refuses a connection to a socket that was made outside the command, wherever it lies. It
also forbids mounts, so it must come after bubblewrap, which has no option for it. Perl makes that
one system call, since it starts in a tenth of Python's time.
"""

import os
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from nod.system.processes import system_program

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = 1
_RESOLVE_UNIX = 1 << 16
_REFER = 1 << 13  # Unless it is granted, no file can be moved to another folder.
_SCOPE_ABSTRACT_SOCKETS = 1

_RESTRICT_AND_RUN = rf"""
open my $rules, '<&=', shift or die "Landlock: $!\n";
open my $variables, '<&=', shift or die "Landlock: $!\n";
syscall({_RESTRICT_SELF}, fileno $rules, 0) == 0 or die "Landlock: $!\n";
$/ = "\0";
%ENV = (%ENV, map {{ chomp; split /=/, $_, 2 }} <$variables>);
close $_ for $rules, $variables;
exec {{ $ARGV[0] }} @ARGV or die "$ARGV[0]: $!\n";
"""


@dataclass(frozen=True)
class Landlock:
    perl: str
    ruleset: int

    def prefix(self, variables: int) -> list[str]:
        """What goes before a command. Perl gets no variables, since some would make it run code.

        It sets the command's from the descriptor `variables`, which holds `packed` ones.
        """
        return [self.perl, "-e", _RESTRICT_AND_RUN, str(self.ruleset), str(variables)]


def packed(env: Mapping[str, str]) -> bytes:
    return os.fsencode("".join(f"{name}={value}\0" for name, value in env.items()))


@contextmanager
def open_landlock(root: str, *, shares_tmp: bool, network: bool) -> Iterator[Landlock | None]:
    """None where the kernel is too old, or there is no Perl. `root` is the sandbox's own `/`.

    With `shares_tmp`, a command can also reach the sockets that others have made in `/tmp`.
    """
    import ctypes  # It is slow to import.

    def call(*arguments: int | bytes) -> int:
        words = (ctypes.c_long(it) if isinstance(it, int) else it for it in arguments)
        return int(ctypes.CDLL(None).syscall(*words))

    handled = struct.pack("QQQ", _RESOLVE_UNIX | _REFER, 0, _SCOPE_ABSTRACT_SOCKETS * network)
    perl = system_program("perl")
    if not perl or (ruleset := call(_CREATE_RULESET, handled, len(handled), 0)) < 0:
        yield None
        return
    try:
        for path, rights in [("/", _REFER), *[("/tmp", _RESOLVE_UNIX)] * shares_tmp]:
            folder = os.open(root + path, os.O_RDONLY)
            failed = call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, folder), 0)
            os.close(folder)
            if failed:
                raise OSError(f"Landlock refused the rule for {path}.")
        yield Landlock(perl, ruleset)
    finally:
        os.close(ruleset)
