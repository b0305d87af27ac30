"""Sets aside what confined commands have made, if nod is killed before it can.

A guard process shares a file in memory with nod. While a confined process may be running, that
holds the layout and the baseline. If nod dies then, the guard runs this module.
"""

import os
import pickle
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import nod_protocol
from nod.sandbox.layout import Layout
from nod.sandbox.protection import Baseline, PathProtection
from nod.system.processes import cleanup_guard

MAX_WAIT_SECONDS = 2
"""For the kernel to end the confined processes."""

Remember = Callable[[Baseline | None], None]
"""Takes None when no confined process is left."""


@contextmanager
def guard_against_kill(layout: Layout, holder: int) -> Iterator[Remember]:
    """`holder` is a descriptor of the folder in `/proc` of the namespaces' first process."""
    pickled_layout = pickle.dumps(layout)

    def remember(baseline: Baseline | None) -> None:
        if baseline is None:
            os.ftruncate(state, 0)
        else:
            os.pwrite(state, pickled_layout + pickle.dumps(baseline), 0)

    imports = [it for it in sys.path if not layout.is_writable(it)]
    own = Path(__file__).parents[2], Path(nod_protocol.__file__).parents[1]
    import_path = os.pathsep.join([*imports, *map(str, own)])
    with open(state := os.memfd_create("baseline"), "rb"):
        # Without `-S`, an editable project's `.pth` would put a writable folder back on the path.
        run = shlex.join([sys.executable, "-P", "-S", "-m", __name__, str(state), str(holder)])
        command = f'[ ! -s /dev/fd/{state} ] || PYTHONPATH="$1" {run}'
        with cleanup_guard(command, import_path, state, holder) as disarm:
            try:
                yield remember
            finally:
                disarm()


def _set_aside(state: int, holder: int) -> None:
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while os.path.exists(f"/dev/fd/{holder}/stat") and time.monotonic() < deadline:
        time.sleep(0.01)
    with open(state, "rb") as file:
        protection = PathProtection(pickle.load(file))
        protection.baseline = pickle.load(file)
    protection.set_aside()


if __name__ == "__main__":
    _set_aside(*map(int, sys.argv[1:]))
