"""The list of secret files, and their detection by name, content and inode."""

import os
import re
import stat
from functools import cache, cached_property, lru_cache

from nod.permissions.paths import ResolvedPath, SessionDirs
from nod.permissions.patterns.wildcards import path_regex

SECRET_FILES = """
    .env .env.* .env-* .env_* *.env .envrc .envrc.* .dev.vars .flaskenv .secrets
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx
    .netrc _netrc .git-credentials .npmrc .pypirc .pgpass .my.cnf .htpasswd .s3cfg .vault-token
    credentials.json .credentials.json client_secret*.json service*account*.json
    secrets.json secrets.toml secrets.yaml secrets.yml *.tfstate secret*.tfvars .boto
    .bash_history .zsh_history fish_history .psql_history .mysql_history
    .aws/credentials .azure/*token* .kube/config kubeconfig .docker/config.json .nod/mcp.json
    .cargo/credentials* .gem/credentials .m2/settings.xml .terraform.d/credentials*
    .config/gh/hosts.yml .config/git/credentials .config/rclone/rclone.conf .codex/auth.json
    huggingface/token huggingface/stored_tokens proc/*/environ
""".split()  # noqa: SIM905
"""Patterns for the end of a secret file's path."""

SECRET_FOLDERS = """
    .ssh .gnupg .password-store .aws/sso .aws/cli .config/gcloud .local/share/keyrings
    Library/Keychains mcp-oauth
""".split()  # noqa: SIM905
"""Every file below one of these is secret."""

_PUBLIC = re.compile(
    r"/(?:[^/]*[._-])?(?:example|sample|template|tmpl|tpl|dist|defaults|schema)(?:\.[^/]*)?"
    r"(?<!\.key)(?<!\.pem)/$"  # `example.com.key` is no template.
    r"|\.(?:pub|md|py|js|ts)/$|/\.ssh/(?:config|known_hosts|authorized_keys)/$",
    re.IGNORECASE,
)
"""Templates, public keys, and code that is merely named like a secret."""

_COPY = re.compile(r"(?:~|\.(?:bak|backup|old|orig|save)| copy(?: \d+)?| \(\d+\))(?=(?:\.\w+)?/$)")
"""What editors, browsers and people add to the name of a copy."""

PRIVATE_KEY = re.compile(rb'-----BEGIN [A-Z ]*PRIVATE KEY|\{[\s+-]*"type":\s*"service_account"')
"""How a key starts, in its file or in a diff."""
_SNIFFED_BYTES = 64
_MAX_CERTIFICATES_BYTES = 1024 * 1024


class SecretFiles:
    """Made for each call, since it caches what it finds on disk."""

    def __init__(self, dirs: SessionDirs) -> None:
        self._dirs = dirs

    def includes(self, target: ResolvedPath) -> bool:
        """Whether it is secret by its given or real name, its content, or as a link to one."""
        path = target.real.removesuffix("/")
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return any(map(has_secret_name, (target.given, target.real)))
        if stat.S_ISDIR(status.st_mode):  # A folder named `.env` is a virtual environment.
            return any(map(_pattern(folders=True).search, (target.given, target.real)))
        is_regular = stat.S_ISREG(status.st_mode)
        if any(map(has_secret_name, {target.given, target.real})):
            return not (is_regular and path.endswith(".pem") and _holds_only_certificates(path))
        if _PUBLIC.search(target.real):
            return False
        if (status.st_dev, status.st_ino) in self._inodes:
            return True
        is_suspect = is_regular and _needs_content_check(path)
        return is_suspect and bool(PRIVATE_KEY.match(_read_start(path).lstrip()))

    @cached_property
    def _inodes(self) -> set[tuple[int, int]]:
        """The inodes of the secret files directly in the roots and the user's home."""
        folders = {*self._dirs.roots, os.path.expanduser("~/")}
        statuses = (os.stat(path) for folder in folders for path in secret_files_in(folder))
        return {(each.st_dev, each.st_ino) for each in statuses}


def secret_files_in(folder: str) -> list[str]:
    """The regular files with a secret name directly in a folder, whose path ends in a slash."""
    try:
        return list(filter(os.path.isfile, _secret_names_in(folder, os.stat(folder).st_mtime_ns)))
    except OSError:
        return []


def has_secret_name(path: str) -> bool:
    """Whether a path, which ends in a slash, has a secret name."""
    names = {path, _COPY.sub("", path)}
    is_file = any(map(_pattern(folders=False).search, names))
    is_named = is_file or _pattern(folders=True).search(path)
    return bool(is_named) and not any(map(_PUBLIC.search, names))


def may_be_secret(path: str) -> bool:
    """A quick check of the name alone, before `SecretFiles.includes` reads the disk."""
    return _needs_content_check(path) or has_secret_name(f"{path}/")


def names_secret(pattern: str, target: ResolvedPath) -> bool:
    """Whether a rule's pattern names a secret file as such: `*.pem` does, and `tests/**` not."""
    readings = (f"/{each.strip('/')}/" for each in (pattern, pattern.replace("*", "")))
    is_own_name = os.path.basename(pattern) == os.path.basename(target.real.removesuffix("/"))
    return is_own_name or any(map(has_secret_name, readings))


@cache
def _pattern(*, folders: bool) -> re.Pattern[str]:
    choices = "|".join(map(path_regex, SECRET_FOLDERS if folders else SECRET_FILES))
    return re.compile(f"/(?:{choices}){'' if folders else '$'}", re.IGNORECASE)


@lru_cache(maxsize=64)
def _secret_names_in(folder: str, changed_at: int) -> list[str]:
    return [folder + name for name in os.listdir(folder) if has_secret_name(f"/{name}/")]


def _needs_content_check(path: str) -> bool:
    """Whether it could be a key under an ordinary name, as from `ssh-keygen -f deploy`."""
    return "." not in os.path.basename(path) or path.endswith(".json")


def _holds_only_certificates(path: str) -> bool:
    data = _read_start(path, _MAX_CERTIFICATES_BYTES)
    kinds = set(re.findall(rb"-----BEGIN ([A-Z\d ]+)", data))
    is_whole = len(data) < _MAX_CERTIFICATES_BYTES
    return is_whole and bool(kinds) and kinds <= {b"CERTIFICATE", b"PUBLIC KEY"}


def _read_start(path: str, size: int = _SNIFFED_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except OSError:
        return b""
