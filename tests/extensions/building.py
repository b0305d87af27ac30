import shutil
from pathlib import Path

from nod_codegen.output import write
from nod_codegen.package import generate


def build_shop(folder):
    """A copy of `project/`, with the package `shop` generated in it."""
    shutil.copytree(Path(__file__).with_name("project"), folder, dirs_exist_ok=True)
    package = generate(folder / "schemas", folder / "shop")
    assert package.warnings == []
    write(package.files, package.stale)
    return folder
