import importlib
import sys

import pytest

from tests.extensions.building import build_shop


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    folder = build_shop(tmp_path_factory.mktemp("project"))
    sys.path.append(str(folder))
    yield folder
    sys.path.remove(str(folder))


@pytest.fixture(scope="session")
def shop(project):
    return importlib.import_module("shop")


@pytest.fixture(scope="session")
def handlers(project):
    return importlib.import_module("shop_handlers")
