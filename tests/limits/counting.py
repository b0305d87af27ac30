"""Runs nod, and on SIGUSR1 writes how much memory is in use to the file `$COUNTS`.

Allocators keep what is freed, so these counts show a small leak far sooner than the resident size.
"""

import ctypes
import gc
import os
import runpy
import signal
import sys
from pathlib import Path

from pydantic_core import from_json


class MallocInfo(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_size_t)
        for name in (
            *("arena", "ordblks", "smblks", "hblks", "hblkhd"),
            *("usmblks", "fsmblks", "uordblks", "fordblks", "keepcost"),
        )
    ]


def malloc_kib():
    """Only glibc tells."""
    if (mallinfo := getattr(ctypes.CDLL(None), "mallinfo2", None)) is None:
        return 0
    mallinfo.restype = MallocInfo
    info = mallinfo()
    return (info.uordblks + info.hblkhd) // 1024


def count(*_):
    for number in range(100_000):  # Fill pydantic's cache of strings, or it would seem to leak.
        from_json(b'"a%d"' % number)
    gc.collect()
    Path(os.environ["COUNTS"]).write_text(f"{sys.getallocatedblocks()} {malloc_kib()}\n")


if __name__ == "__main__":
    signal.signal(signal.SIGUSR1, count)
    runpy.run_module("nod", run_name="__main__")
