"""The `nod_protocol.record` package: entries, codes and the watcher stub."""

from pathlib import Path

from nod_codegen.catalog import Catalog
from nod_codegen.kind_versions import version_files
from nod_codegen.models import plain_models
from nod_codegen.output import render
from nod_codegen.python_types import PythonTypes


def package(catalog: Catalog, out: Path) -> dict[str, str]:
    """`out` is the folder of `nod_protocol`."""
    types = PythonTypes(catalog)
    return {
        **{f"record/{name}": text for name, text in version_files(types, out / "record").items()},
        "record/__init__.py": render("record/__init__.py", names=list(catalog.definitions)),
        "record/models.py": plain_models(types, "The facts that a session's record holds."),
        "record/entries.py": render("record/entries.py", kinds=catalog.kinds),
        "record/codes.py": render("record/codes.py", codes=catalog.documents["codes"]),
        "record/watcher.py": render("record/watcher.py", facts=catalog.having("x-fact")),
    }
