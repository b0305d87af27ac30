"""A database's URL, checked, and errors about that database that never show its password."""

import errno
import os
import re
from urllib.parse import quote, unquote

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from nod.base.errors import SettingsError
from nod.base.secret_values import could_be_secret
from nod.record.store import StoreError

_DEFAULTS = {
    "application_name": "nod",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "20000",
}


class Address:
    def __init__(self, url: str) -> None:
        given = _parsed(url)
        self.url = url
        self.conninfo = make_conninfo("", **_DEFAULTS | given | {"client_encoding": "UTF8"})
        place = ":".join(filter(None, (given.get("host"), given.get("port"))))
        self._name = f"postgresql://{place}/{given.get('dbname', '')}"
        password = given.get("password") or os.environ.get("PGPASSWORD", "")
        self._spellings = {password, quote(password, safe=""), *_as_written(url, password)} - {""}

    def __repr__(self) -> str:
        return self._name

    @property
    def passwords(self) -> set[str]:
        """The password's spellings, unless it is an ordinary word."""
        return set(filter(could_be_secret, self._spellings))

    def is_revealed_by(self, name: str, value: str) -> bool:
        """A folder may be named like a weak password, and a command needs its `PATH`."""
        return (
            value.strip() == self.url
            or (not value.startswith("/") and any(each in value for each in self.passwords))
            or any(f":{each}@" in value or f"password={each}" in value for each in self._spellings)
            or ("PASS" in name.upper() and value in self._spellings)
        )

    def error(self, cause: object, *, is_away: bool = False) -> StoreError:
        words = " ".join(str(cause).strip().partition("\n")[0].split()).rstrip(".")
        text = f"The store {self} cannot be used: {words}"
        for password in self.passwords:
            text = text.replace(password, "[secret]")
        error = StoreError(text)
        error.errno = errno.ENOTCONN if is_away else errno.EIO
        return error


def _parsed(url: str) -> dict[str, str]:
    """libpq's errors quote the URL, and it can take a piece of a password for the host."""
    try:
        given = {key: str(value) for key, value in conninfo_to_dict(url).items()}
    except (psycopg.Error, ValueError):
        given = None
    if (
        given is None
        or not url.startswith(("postgresql://", "postgres://"))
        or "@" in given.get("host", "") + given.get("dbname", "")
        or not re.fullmatch(r"[\d,]*", given.get("port", ""))
    ):
        raise SettingsError(
            "The store's URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE. "
            "In a password, write @ as %40, / as %2F and % as %25. To use files, unset NOD_STORE."
        )
    return given


def _as_written(url: str, password: str) -> list[str]:
    pieces = re.findall(r"(?<=:)(?=([^@/]*)@)", url) + re.findall(r"password=([^&]*)", url)
    return [each for each in pieces if unquote(each) == password]
