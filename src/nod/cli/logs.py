"""Diagnostics go to a file or nowhere: a line on standard error would land amid the screen."""

import logging
from pathlib import Path

from nod.private import open_private


def log_to(path: Path | None) -> None:
    logging.captureWarnings(True)
    logging.raiseExceptions = False
    handler: logging.Handler = logging.NullHandler()
    if path is not None:
        open_private(path, "ab").close()
        handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        logging.getLogger("nod").setLevel(logging.DEBUG)
    logging.getLogger().addHandler(handler)
