"""Makes nod's own process start quickly. A program that embeds nod is left as it is."""

import gc
import sys


def tune_start_up() -> None:
    # Starting up makes many objects and little garbage, so collecting would only cost time.
    gc.set_threshold(100_000)
    # httpx imports its own command line, and with it click, rich and pygments, unless that fails.
    # None in `sys.modules` is Python's way to make an import fail.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
