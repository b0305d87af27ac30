"""The package that `nod codegen` writes: models, stubs of tools, and kinds of entry."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from nod_codegen import extensions
from nod_codegen.catalog import Catalog
from nod_codegen.errors import TOO_DEEP, SchemaError
from nod_codegen.kind_lock import LOCK_FILE
from nod_codegen.kind_versions import version_files
from nod_codegen.models import checked_models, own_names, plain_models
from nod_codegen.output import NOTICE, Files, formatted, render
from nod_codegen.python_types import PythonTypes
from nod_codegen.resolver import Fetch
from nod_codegen.stubs import Stubs

_ABOUT = "The shapes in your schemas."
_MODULES = ("__init__.py", "models.py", "schemas.py", "tools.py", "kinds.py", "extensions.py")
_VERSION_FILES = ("upgrades.py", LOCK_FILE)


@dataclass(frozen=True)
class Package:
    files: Files
    stale: list[Path]
    """The files that differ from those on disk, and generated ones that are no longer needed."""
    warnings: list[str]


def generate(
    path: Path,
    out: Path,
    *,
    imports: Mapping[str, Path] = {},
    fetch: Fetch | None = None,
    base_class: str | None = None,
) -> Package:
    """The package `out`, for a file or a folder of schemas. Nothing is written.

    `imports` has, by module, the schemas that another package was generated from.
    """
    imported: dict[str, Catalog] = {}
    try:
        for module, schemas in imports.items():
            imported[module] = Catalog.read(schemas, imported, fetch)
        catalog = Catalog.read(path, imported, fetch)
        modules = _modules(catalog, out, base_class)
    except RecursionError:
        raise SchemaError(path, TOO_DEEP) from None
    tidy = formatted({Path("package", name): text for name, text in modules.items()})
    files = {out / file.name: text for file, text in tidy.items()}
    return Package(files, _stale(files, out), sorted(set(catalog.warnings)))


def _modules(catalog: Catalog, out: Path, base_class: str | None) -> dict[str, str]:
    types = PythonTypes(catalog)
    _check(catalog, types, base_class)
    stubs = Stubs(types, catalog.tools)
    roots = [*catalog.definitions, *stubs.roots]
    if base_class:
        modules = {"models.py": plain_models(types, _ABOUT, base_class)}
    else:
        modules = checked_models(types, roots, _ABOUT, stubs.wrappers)
    if stubs.stubs:
        modules["tools.py"] = render("package/tools.py", stubs=stubs.stubs, families=stubs.families)
    modules["kinds.py"] = render("package/kinds.py", kinds=catalog.kinds)
    modules |= version_files(types, out)
    modules |= extensions.modules(catalog, types)
    modules["__init__.py"] = render(
        "package/__init__.py",
        names=[*own_names(types, roots), *stubs.wrappers.values()],
        tools=[*(stub.name for stub in stubs.stubs), *stubs.families],
        extensions=extensions.exports(catalog),
    )
    return modules


def _check(catalog: Catalog, types: PythonTypes, base_class: str | None) -> None:
    catalog.refuse_built_in_kinds()
    for kind in catalog.kinds:
        if not types.is_class(kind.model) or catalog.linked[kind.model].imported:
            told = 'An entry is an object of its own. Give it `"type": "object"` and `properties`.'
            raise SchemaError(types.places[kind.model], told)
    if base_class and catalog.tools:
        told = "A tool's models must check their whole schema. Generate it without --base-class."
        raise SchemaError(catalog.tools[0].declaration.place, told)


def _stale(files: Files, out: Path) -> list[Path]:
    stale = []
    for file in (out / name for name in (*_MODULES, *_VERSION_FILES)):
        text = file.read_text("utf-8", errors="replace") if file.exists() else None
        if text is not None and NOTICE not in text:
            if file in files:
                raise SchemaError(
                    file, "It was not generated, so it stays. Give --out a folder of its own."
                )
        elif text != files.get(file):
            stale.append(file)
    return stale
