"""Logging goes to a file or nowhere, since a line on standard error would corrupt the screen."""

import logging
import os
from pathlib import Path

from nod.base.redaction import redact
from nod.base.secret_values import secrets_of
from nod.system.private_files import open_private

_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"


class RedactingFormatter(logging.Formatter):
    """Redacts secrets, which a traceback may hold. People attach logs to bug reports."""

    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record), secrets_of(os.environ.items()))


def set_up_logging(path: Path | None) -> None:
    logging.captureWarnings(True)
    logging.raiseExceptions = False
    handler: logging.Handler = logging.NullHandler()
    if path is not None:
        open_private(path, "ab").close()
        handler = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
        handler.setFormatter(RedactingFormatter(_FORMAT))
        logging.getLogger("nod").setLevel(logging.DEBUG)
    logging.getLogger().addHandler(handler)


def log_problems_to_stderr() -> None:
    """For a server, which draws no screen."""
    handler = logging.StreamHandler()
    handler.setLevel(logging.WARNING)
    handler.setFormatter(RedactingFormatter(_FORMAT))
    logging.getLogger().addHandler(handler)
