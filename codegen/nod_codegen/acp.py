"""`nod_protocol.acp`: for each version its models, method table, stubs, dispatchers and callers."""

from collections.abc import Mapping

from nod_codegen.catalog import Catalog
from nod_codegen.method_table import read_methods
from nod_codegen.models import plain_models
from nod_codegen.output import header, render
from nod_codegen.python_types import PythonTypes
from nod_codegen.topic_modules import names_by_topic, topic_modules


def package(versions: Mapping[int, Catalog]) -> dict[str, str]:
    return {
        "acp/__init__.py": header("The Agent Client Protocol, one package for each version."),
        "acp/extensions.py": render("acp/extensions.py"),
    } | {
        f"acp/v{version}/{name}": text
        for version, catalog in versions.items()
        for name, text in _modules(version, catalog).items()
    }


def reference(version: int, catalog: Catalog) -> str:
    methods, topics = read_methods(catalog), catalog.documents
    return render("reference/methods.md", version=version, methods=methods, topics=topics)


def _modules(version: int, catalog: Catalog) -> dict[str, str]:
    methods = read_methods(catalog)
    return {
        "__init__.py": render("acp/__init__.py", version=version, names=list(catalog.definitions)),
        "base.py": render("acp/base.py", version=version),
        **_models(version, catalog),
        "methods.py": render("acp/methods.py", version=version, methods=methods),
    } | {
        f"{side}.py": render(
            "acp/side.py",
            version=version,
            side=side,
            methods=[each for each in methods if each.side == side],
        )
        for side in ("agent", "client")
    }


def _models(version: int, catalog: Catalog) -> dict[str, str]:
    types, package = PythonTypes(catalog), f"nod_protocol.acp.v{version}"
    source = plain_models(types, "All models.", base=f"{package}.base.AcpModel", aliases=False)
    modules = topic_modules(types, source, f"{package}.models")
    modules["__init__"] = render("acp/models.py", version=version, topics=names_by_topic(types))
    return {f"models/{name}.py": text for name, text in modules.items()}
