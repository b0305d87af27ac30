"""The only folders that a confined user's session can reach."""

import errno
from dataclasses import dataclass
from pathlib import Path

from nod.system.paths import resolve

OUTSIDE = "it is outside this user's folders"

SYSTEM_PATHS = (
    *(f"{top}/{name}" for top in ("", "/usr") for name in ("bin", "sbin", "lib", "lib32", "lib64")),
    *(f"/usr/{name}" for name in ("include", "libexec", "local", "share")),
    *(f"/etc/{name}" for name in ("alternatives", "ssl/certs", "ssl/openssl.cnf", "pki/ca-trust")),
    *(f"/etc/{name}" for name in ("passwd", "group", "hosts", "resolv.conf", "nsswitch.conf")),
    *(f"/etc/{name}" for name in ("ld.so.cache", "localtime", "os-release", "services")),
)
"""What every confined user's commands can read. The rest of `/etc` may hold a server's keys."""


@dataclass(frozen=True)
class Boundary:
    """False for an ordinary session, which has none."""

    folders: tuple[Path, ...] = ()
    """With their links resolved."""

    def __bool__(self) -> bool:
        return bool(self.folders)

    def holds(self, real: str | Path) -> bool:
        return not self or any(map(Path(real).is_relative_to, self.folders))

    def resolve(self, path: Path) -> Path:
        """Where `path` leads, for `open_resolved`. Raises `PermissionError` if that is outside."""
        if not self.holds(real := Path(resolve(path))):
            raise PermissionError(errno.EACCES, OUTSIDE, str(path))
        return real

    def widened(self, *folders: str | Path) -> "Boundary":
        return Boundary((*self.folders, *(Path(resolve(each)) for each in folders)))


NO_BOUNDARY = Boundary()
