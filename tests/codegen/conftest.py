import importlib
import itertools
import sys

import pytest

from nod_codegen.output import write
from nod_codegen.package import generate
from tests.codegen.samples import save

_numbers = itertools.count()


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    """Generates a package from schemas by file name, in this process, and imports it."""
    root = tmp_path_factory.mktemp("packages")

    def load(files, **options):
        name = f"generated_{next(_numbers)}"
        package = generate(save(root / f"{name}_schemas", files), root / name, **options)
        write(package.files, package.stale)
        importlib.invalidate_caches()
        module = importlib.import_module(name)
        module.warnings = package.warnings
        return module

    sys.path.append(str(root))
    yield load
    sys.path.remove(str(root))
