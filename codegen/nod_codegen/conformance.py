"""The `nod_protocol.conformance` module, and the catalog of what is required of a client."""

import tomllib
from pathlib import Path

from nod_codegen.catalog import Catalog
from nod_codegen.models import plain_models
from nod_codegen.output import render
from nod_codegen.python_types import PythonTypes

REQUIREMENTS = Path("conformance/nod_conformance/clients/requirements")


def package(catalog: Catalog) -> dict[str, str]:
    about = "What the conformance kit requires of a client, and what it reports."
    return {"conformance.py": plain_models(PythonTypes(catalog), about)}


def reference(catalog: Catalog, checkout: Path) -> dict[str, str]:
    topics = {
        file.stem.partition("-")[2]: tomllib.loads(file.read_text("utf-8"))
        for file in sorted((checkout / REQUIREMENTS).glob("*.toml"))
    }
    return {
        "requirements.md": render(
            "reference/requirements.md", topics=topics, tier=catalog.definitions["Tier"]
        ),
        "report.md": render("reference/report.md", shapes=catalog.definitions),
    }
