"""The `nod_protocol.conformance` module, and the catalog of what is required of a client."""

import tomllib
from pathlib import Path

from nod_codegen.models import models
from nod_codegen.output import header, render
from nod_codegen.schemas import Folder

REQUIREMENTS = Path("conformance/nod_conformance/clients/requirements")


def package(folder: Folder) -> dict[str, str]:
    about = header("What the conformance kit requires of a client, and what it reports.")
    return {"conformance.py": models(folder.definitions, header=about)}


def reference(folder: Folder, checkout: Path) -> dict[str, str]:
    topics = {
        file.stem.partition("-")[2]: tomllib.loads(file.read_text("utf-8"))
        for file in sorted((checkout / REQUIREMENTS).glob("*.toml"))
    }
    return {
        "requirements.md": render(
            "reference/requirements.md", topics=topics, tier=folder.definitions["Tier"]
        ),
        "report.md": render("reference/report.md", shapes=folder.definitions),
    }
