"""A package's own ACP methods, from its `methods.json`."""

from nod_codegen.catalog import Catalog
from nod_codegen.errors import SchemaError
from nod_codegen.python_types import PythonTypes


def modules(catalog: Catalog, types: PythonTypes) -> dict[str, str]:
    for document in catalog.files.values():
        if "methods" in document.contents:
            told = "ACP methods cannot be generated. Move this file away."
            raise SchemaError(document.place.at("methods"), told)
    return {}


def exports(catalog: Catalog) -> list[str]:
    return []
