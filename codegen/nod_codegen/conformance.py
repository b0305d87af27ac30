"""The reference pages of the conformance kit: its requirements, and its report."""

import tomllib
from functools import partial
from pathlib import Path

from nod_codegen.catalog import Catalog
from nod_codegen.output import render
from nod_codegen.subschemas import Json

CLIENTS = Path("conformance/nod_conformance/clients")


def reference(catalog: Catalog, checkout: Path) -> dict[str, str]:
    v1 = _topics(checkout, 1, {})
    v2 = _topics(checkout, 2, {id_: it for topic in v1.values() for id_, it in topic.items()})
    page = partial(render, "reference/requirements.md", tier=catalog.definitions["Tier"])
    return {
        "requirements.md": page(version=1, topics=v1),
        "requirements-v2.md": page(version=2, topics=v2),
        "report.md": render("reference/report.md", shapes=catalog.definitions),
    }


def _topics(checkout: Path, version: int, inherited: Json) -> dict[str, Json]:
    """A field that a requirement leaves out is that of the `inherited` one with its id."""
    return {
        file.stem.partition("-")[2]: {
            id_: inherited.get(id_, {}) | fields
            for id_, fields in tomllib.loads(file.read_text("utf-8")).items()
        }
        for file in sorted((checkout / CLIENTS).glob(f"v{version}/requirements/*.toml"))
    }
