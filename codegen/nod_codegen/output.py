"""Renders templates, and brings the files on disk into line with what was generated."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from nod_codegen import tables

Files = dict[Path, str]

NOTICE = "Generated from the JSON Schemas. Do not edit."


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("nod_codegen"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"repr": repr, "fields": tables.fields, "cell": tables.cell}
    environment.filters["docstring"] = _in_docstring
    return environment


def render(template: str, **values: Any) -> str:
    notice = f"<!-- {NOTICE} -->" if template.endswith(".md") else f"# {NOTICE}"
    return f"{notice}\n" + _templates().get_template(f"{template}.jinja").render(values)


def header(docstring: str) -> str:
    """The first lines of a module that no template makes."""
    return f'# {NOTICE}\n"""{docstring}"""'


def formatted(files: Files) -> Files:
    """`files` with their Python tidied by ruff, whatever configuration lies around."""
    ruff = [sys.executable, "-m", "ruff", "--isolated", "--quiet"]
    style = ["--no-cache", "--line-length=100", "--target-version=py311"]
    imports = ["--select=I,F401,UP,RUF022", "--fix-only"]
    imports += ["--config=lint.isort.known-first-party=['nod_protocol']"]
    compact = "--config=format.skip-magic-trailing-comma=true"
    with tempfile.TemporaryDirectory() as scratch:
        copies = {path: Path(scratch, path) for path in files if path.suffix == ".py"}
        for path, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(files[path], "utf-8")
        subprocess.run([*ruff, "check", *style, *imports, "."], cwd=scratch, check=True)
        subprocess.run([*ruff, "format", *style, compact, "."], cwd=scratch, check=True)
        return files | {path: copy.read_text("utf-8") for path, copy in copies.items()}


def drift(files: Files, owned: Iterable[Path]) -> list[Path]:
    """The paths that differ from `files`, and those in the `owned` folders that it lacks."""
    present = {
        path
        for folder in owned
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    same = {path for path in present if files.get(path) == path.read_text("utf-8")}
    return sorted((present | files.keys()) - same)


def write(files: Files, stale: Iterable[Path]) -> None:
    """Replace or remove each `stale` path. If a file cannot be written, none is changed."""
    stale = list(stale)
    staged = {
        path: path.with_name(f".{path.name}.{os.getpid()}") for path in stale if path in files
    }
    try:
        for path, temporary in staged.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary.write_bytes(files[path].encode())
        for path in stale:
            if path in staged:
                staged[path].replace(path)
            else:
                path.unlink()
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                temporary.unlink()


def _in_docstring(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
