"""The parsers of text that comes from outside, each with the pieces that its input is made of."""

import io
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nod import SettingsError
from nod.acp.recording.exchanges import read_exchanges
from nod.acp.recording.file import RecordingError, read_recording
from nod.api.docstrings import read_docstring
from nod.base.redaction import redact
from nod.base.secret_values import secrets_of
from nod.config.files import read_document, write_document
from nod.config.imports import imports_of
from nod.config.markdown_files import MarkdownFile, read_markdown
from nod.config.mcp import configured_servers
from nod.config.mcp.variables import expand
from nod.config.rules import Rule
from nod.engine.argument_repair import parse_nearly_json
from nod.permissions.shell.path_scan import scan_paths
from nod.providers.errors.api_error import ApiError
from nod.record.postgres.address import Address
from nod.sandbox.git_paths import named_by_git
from nod.snapshots.ignore_rules import IgnoreRules
from nod.system.git import current_branch, tracked_paths
from nod.tools.files.edit.loose_edits import exact_edit
from nod.tools.hooks.process import _words
from nod.tools.markdown_commands.arguments import fill_arguments, shell_note
from nod.tools.small_models.clauses import without_prohibitions
from nod.tools.small_models.orders import orders_in
from nod_conformance.reports.expected_failures import read_expected
from nod_protocol.settings import Settings

KIB = 1024
COMMON = [*" \n\t\r\\\"'a1.,:/-\0é\u2028", "\n\n", "a "]


@dataclass(frozen=True)
class Parser:
    parse: Callable[[str, Path], object]
    """Takes the text, and a folder for its files."""
    pieces: list[str]
    errors: tuple[type[Exception], ...]
    """Those that its callers turn into a message."""
    size: int
    """Of the long inputs, in characters."""


PARSERS = {}


def parser(pieces, *errors, size=100 * KIB):
    """`pieces` are parted by `¦`."""

    def add(parse):
        PARSERS[parse.__name__] = Parser(parse, [*pieces.split("¦") * 2, *COMMON], errors, size)
        return parse

    return add


def saved(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(errors="surrogateescape"))
    return path


@parser('{¦}¦[¦]¦//¦/*¦*/¦"a":¦{"a":[¦]}¦{}¦1,¦1e999¦NaN¦null¦\\u¦\\ud83d¦\ufeff', SettingsError)
def json_with_comments(text, folder):
    for whole in (text, f'// Mine.\n{{"a": [{text}]}}'):
        document = read_document(path := saved(folder / "settings.json", whole))
        write_document(path, changed := document | {"new": [1]})
        assert json.dumps(read_document(path)) == json.dumps(changed)


@parser("${¦}¦${A¦:-¦${A:-¦${env:¦${input:¦$¦{¦://¦@¦?¦#¦KEY¦http://", SettingsError)
def mcp_variables(text, folder):
    servers = {"local": {"command": "a", "args": [text]}, "remote": {"url": text}}
    saved(folder / ".mcp.json", json.dumps({"mcpServers": servers}))
    for server in configured_servers(folder, Settings())[0]:
        assert "\n" not in server.describe({"A": "b"})
        expand(server.entry, {"A": "b"}, folder)


@parser("---\n¦<!--¦-->¦name: ¦a: ¦- ¦? ¦[¦]¦{¦}¦&a ¦*a¦!!a ¦|\n¦>\n¦#¦%¦  ¦\\U¦\udcff", ValueError)
def front_matter(text, folder):
    for whole in (f"---\n{text}\n---\nBody.", text):
        fields = read_markdown(saved(folder / "SKILL.md", whole)).fields
        json.dumps(fields, ensure_ascii=False).encode()


@parser("@¦@a.md¦ @¦@~/¦../¦`¦```¦<!--¦-->¦> ¦- ¦1. ¦# ¦(¦*¦\\ ¦    ", size=32 * KIB)
def instruction_imports(text, folder):
    list(imports_of(folder / "AGENTS.md", f"@a.md {text}", folder))


@parser("$¦$1¦$0¦$ARGUMENTS¦[¦]¦$a¦```¦\n```¦!`¦`¦“¦”¦ !")
def command_arguments(text, folder):
    fill_arguments(MarkdownFile({"arguments": "a"}, text), "b", numbers_in_prose=True)
    fill_arguments(MarkdownFile({"arguments": text}, "$1 $a"), text, numbers_in_prose=False)
    shell_note(text)


@parser("cat ¦cp ¦sh -c ¦cd ¦-o ¦$(¦)¦`¦${¦}¦{¦<<E\n¦a <<E ¦<<¦\nE\n¦>¦<¦;¦|¦&¦*¦=¦#¦$'¦~")
def paths_in_commands(text, folder):
    scan_paths(text)


@parser("bash(¦read(¦web_fetch(¦(¦)¦*¦**/¦{¦}¦[¦]¦:*¦https://", ValueError, size=32 * KIB)
def saved_rules(text, folder):
    for tool in ("read", "bash", "web_fetch"):
        rule = Rule.parse(f"{tool}({text})")
        assert Rule.parse(str(rule)) == rule


@parser("\x1b¦\x1b[¦\x1b]¦\x07¦\x9b¦;¦m¦\b¦://¦@¦sk-¦hunter22x¦\udcff")
def hook_output(text, folder):
    words = _words(io.BytesIO(text.encode(errors="surrogateescape")), {"hunter22x"})
    assert "hunter22x" not in words
    assert "\x1b" not in words


@parser("https://¦://¦@¦?¦&¦=¦key=¦%¦%40¦Bearer ¦sk-¦eyJ¦-----BEGIN PRIVATE KEY-----¦[¦\udcff")
def secrets(text, folder):
    redact(text, secrets_of([("A_KEY", text[: 4 * KIB]), ("A_URL", text)]))


@parser("*¦**¦/**/¦?¦[¦]¦[!¦[[:a:]]¦[z-a]¦!¦#¦*a¦a/¦a\n¦\udcff", size=16 * KIB)
def ignore_rules(text, folder):
    top = os.fsencode(saved(folder / ".gitignore", text).parent)
    rules = IgnoreRules().inside(top, [b".gitignore"])
    for name in (b"a" * 200, b"a/" * 60 + b"b", b"\xff\n/"):
        rules.ignores(top + b"/" + name)


@parser("gitdir: ¦ref: refs/heads/¦path¦hooksPath = ¦=¦~/¦../¦[core]¦objectformat¦\udcff")
def git_settings(text, folder):
    for name in ("config", "HEAD", "commondir"):
        saved(folder / ".git" / name, text)
    saved(folder / "worktree" / ".git", text)
    saved(folder / ".gitconfig", text)
    for top in (folder, folder / "worktree"):
        list(named_by_git(str(top), str(folder)))
        current_branch(top)
        tracked_paths(top)


@parser('{¦}¦[¦]¦"a":¦,}¦, ¦\\"¦\\u¦\\ud83d¦NaN¦1e999¦null')
def nearly_json(text, folder):
    parse_nearly_json(text)


@parser("def ¦class ¦a¦b¦x¦=¦ = ¦1.¦true¦_¦(¦)¦a-¦\r\n¦\udcff", size=60 * KIB)
def loose_edits(text, folder):
    data = text.encode(errors="surrogateescape")
    half = data[: len(data) // 2]
    for old, new in ((half, half + b"b"), (half.replace(b" ", b"") + b"x", b"b"), (b"a", b"b")):
        if (found := exact_edit(data, old, new)) != (old, new):
            found[1].decode()


@parser(
    "fix ¦add ¦delete ¦run ¦please ¦then ¦and ¦how ¦do not ¦if ¦error¦explain ¦should be ¦"
    "without editing ¦a.py¦ a.py,¦b.txt ¦in ¦to ¦like ¦the ¦. ¦: ¦?¦`¦```¦“¦\u2018¦ '",
    size=KIB,  # No more of a prompt is read.
)
def small_model_orders(text, folder):
    task = without_prohibitions(f"Fix {text}")
    list(orders_in(task, {"a.py", "tests/test_a.py"}, None))


@parser(
    "Args:\n¦Returns:\n¦Raises:\n¦Examples:\n¦Note:\n¦Yields:\n¦Parameters\n---\n¦Returns\n---\n¦"
    "Deprecated\n---\n¦Examples\n---\n¦Methods\n---\n¦    ¦    a: b\n¦a : int\n¦(¦)¦[¦{¦*¦>>> ¦```¦"
    "\n:param ¦\n:type ¦\n:raises ¦\n:returns: ¦\n:var ¦a: ",
    size=4 * KIB,
)
def docstrings(text, folder):
    for start in ("", "Args:\n    a: b\n", "Parameters\n---\na\n    b\n", ":param a: b\n"):
        found = read_docstring(f"Does it.\n\n{start}{text}")
        assert found.description.startswith("Does it.")


@parser(
    '{¦}¦[¦]¦{"sender":"client","seconds":0,"message":¦{"sender":"agent","seconds":1e999,"message":¦'
    '{"jsonrpc":"2.0","id":1,"method":"a"}}\n¦{"jsonrpc":"2.0","id":1,"result":¦}}\n¦\\ud83d¦\udcff',
    RecordingError,
)
def recordings(text, folder):
    path = saved(folder / "a.jsonl", f'{{"format":"acp-recording","version":1}}\n{text}')
    read_exchanges(read_recording(path))


@parser('[failures]\n¦a = ¦"a" = "b"\n¦[¦]¦{a = ¦}¦a.¦"""¦#¦\\u¦1979-05-27¦9¦\udcff', ValueError)
def expected_failures(text, folder):
    for whole in (f"[failures]\na = {text}", text):
        try:
            read_expected(saved(folder / "expected.toml", whole))
        except ValueError as error:
            assert "expected.toml" in str(error)  # noqa: PT017


@parser("@¦%¦%40¦%00¦%ff¦?¦&¦=¦password=¦port=¦host=¦[¦]¦u:hunter22x@¦5432¦\udcff", SettingsError)
def postgres_addresses(text, folder):
    address = Address(f"postgresql://{text}")
    assert not any(each in str(address.error(text)) for each in address.passwords - {"[secret]"})


@parser(
    "try again in ¦1m¦2.5s¦9¦maximum context length is ¦tokens per min ¦Limit ¦, Requested ¦"
    'exceeds ¦image ¦tools¦{"error":¦{"message":"¦"}¦[¦"retryDelay": "',
    size=64 * KIB,
)
def provider_errors(text, folder):
    for status in (400, 429):
        error = ApiError.from_response(status, {"retry-after": text[:100]}, text.encode())
        error.to_model_error("The server", "")
        assert error.stated_window is None or error.stated_window >= 0
