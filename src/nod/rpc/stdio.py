"""Standard input and output as a byte stream, reserved for the protocol."""

import os
import sys

from nod.rpc.descriptors import Descriptors


class Stdio(Descriptors):
    """Takes over descriptors 0 and 1 for the rest of the process's life.

    The stream keeps private duplicates. Descriptor 1 then leads to standard error and 0 to the
    null device, so that no stray print or child process can touch the protocol.
    """

    def __init__(self) -> None:
        sys.stdout.flush()
        super().__init__(os.dup(0), os.dup(1))
        with open(os.devnull, "rb") as null:
            os.dup2(null.fileno(), 0)
        os.dup2(2, 1)
        self.unblock()
