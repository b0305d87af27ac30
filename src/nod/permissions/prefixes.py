"""The prefix of a command that is worth a saved rule, such as `npm run lint *`."""

import re
from collections.abc import Callable

from nod.permissions.shell import Words
from nod.permissions.shell.wrappers import program, runs_others

_PLAIN_WORD = re.compile(r"[\w./:@+=,-]+", re.ASCII)
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*", re.ASCII)
_INTERPRETER = re.compile(r"(?:python|pypy|node|nodejs|ruby|perl|php|lua|luajit|tsx|ts-node)[\d.]*")

_NEVER = re.compile(
    # Their arguments are a program, or any file or address at all.
    r"nod|[gmn]?awk|sed|ed|ex|n?vim?|emacs|gdb|lldb|expect|tclsh|osascript|r|rscript|julia|java|irb"
    r"|ipython|pdb|code|timeit|runpy|cprofile|profile|trace|sqlite3|psql|mysql|tmux|screen|open"
    r"|xdg-open|ssh|scp|sftp|rsync|curl|wget|nc|ncat|socat|at|crontab|systemd-run|nsenter|bwrap"
    r"|rm|mv|cp|ln|dd|tee|install|chmod|chown|shred|truncate|tar|zip|unzip|patch|kill|pkill"
    r"|killall|cd|pushd|export|printenv|printf|less|more|base64|od|xxd|strings|fd|ag|ack|[ef]grep"
    r"|g(?:sed|find|tar|timeout|env)|[bxz]z?cat|tac|rev|paste|comm|join|hexdump|bat|yq|openssl|gpg"
    r"|gzip|gunzip|xz|7z|unlink|rmdir|trash|mongosh|redis-cli|duckdb|powershell|ghci|http\.server"
    r"|json\.tool|hyperfine|entr|nodemon|watchexec|dotenv|cross-env|concurrently|valgrind|perf"
    r"|xvfb-run|nix-shell|shx"
)
_RUNNERS = re.compile(
    r"(?:npx|bunx|uvx|(?:uv|poetry|pipenv|pdm|hatch|pixi|conda|pipx) run"
    r"|(?:bundle|npm|pnpm|yarn) (?:exec|dlx|x)) "
)
"""What follows is a command of its own."""

_BY_SUBCOMMAND = re.compile(
    # Not `git checkout` or `git branch`, which also discard work, nor `make test`, which also
    # takes `deploy`.
    r"(?:git (?:add|checkout -b|cherry-pick|commit|merge|mv|revert|switch -c)"
    r"|(?:npm|pnpm|yarn|bun|deno) (?:(?:run|task) \w[\w:-]*|build|check|lint|test)"
    r"|(?:cargo|go|dotnet|swift) (?:bench|build|check|clippy|doc|fmt|test|vet)|cargo run"
    r"|gh (?:issue|pr|run) (?:checks|diff|list|status|view)|docker (?:build|logs|ps)) "
)
_HAS_SUBCOMMANDS = re.compile(
    r"git|gh|npm|pnpm|yarn|bun|deno|cargo|go|dotnet|swift|make|just|rake|mvnw?|gradlew?|docker"
    r"|podman|kubectl|helm|terraform|aws|gcloud|az|pip[\d.]*|pipx|uv|poetry|pipenv|pdm|hatch|pixi"
    r"|conda|bundle|gem|brew|apt|apt-get|dnf|nix|systemctl|npx|bunx|uvx|docker-compose"
)
"""Any other use of these may install, publish or run anything, so it is saved only as it is."""

_RUNNING_SUBCOMMANDS = ("eval", "exec", "run", "runner", "shell", "x")
_MAX_EXACT_WORDS = 6


def prefix_pattern(words: Words, is_path: Callable[[str], bool]) -> str | None:
    """The pattern to offer. None if it would allow anything, as `python *` or `sudo *` would."""
    from nod.permissions.reading.programs import PROGRAMS

    if not words or not re.fullmatch(r"[\w./][\w./@+-]*", words[0], re.ASCII):
        return None
    name = program(words)
    line = "".join(f"{each if _PLAIN_WORD.fullmatch(each) else '?'} " for each in words[1:])
    if start := _RUNNERS.match(f"{name} {line}"):
        return _after(words, len(start[0].split()), is_path)
    if start := _BY_SUBCOMMAND.match(f"{name} {line}"):
        return " ".join([*words[: len(start[0].split())], "*"])
    if _HAS_SUBCOMMANDS.fullmatch(name) or "".join(words[1:2]) in _RUNNING_SUBCOMMANDS:
        is_plain = len(words) <= _MAX_EXACT_WORDS and "?" not in line
        return " ".join(words) if is_plain else None
    if _INTERPRETER.fullmatch(name):
        if words[1:2] == ("-m",):
            return _after(words, 2, is_path)
        is_script = re.match(r"(?:\./)?\w[\w./-]*\.\w+ ", line)
        return f"{words[0]} {words[1]} *" if is_script else None
    if _NEVER.fullmatch(name) or name in PROGRAMS or runs_others(name):
        return None
    if any(_INTERPRETER.fullmatch(each) or runs_others(each) for each in words[1:2] if each != "."):
        return None  # A wrapper that nod does not know.
    has_subcommand = len(words) > 1 and _SUBCOMMAND.fullmatch(words[1]) and not is_path(words[1])
    is_operand = name in ("mkdir", "touch")
    return " ".join([*words[: 2 if has_subcommand and not is_operand else 1], "*"])


def _after(words: Words, count: int, is_path: Callable[[str], bool]) -> str | None:
    inner = prefix_pattern(words[count:], is_path)
    return inner and " ".join([*words[:count], inner])
