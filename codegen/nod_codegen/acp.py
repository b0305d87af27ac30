"""The `nod_protocol.acp.v1` package: models, the method table, stubs, dispatchers and callers."""

from nod_codegen.catalog import Catalog
from nod_codegen.method_table import read_methods
from nod_codegen.models import plain_models
from nod_codegen.output import header, render
from nod_codegen.python_types import PythonTypes


def package(catalog: Catalog) -> dict[str, str]:
    methods = read_methods(catalog)
    return {
        "acp/__init__.py": header("The Agent Client Protocol, one package for each version."),
        "acp/extensions.py": render("acp/extensions.py"),
        "acp/v1/__init__.py": render("acp/__init__.py", names=list(catalog.definitions)),
        "acp/v1/base.py": render("acp/base.py"),
        "acp/v1/models.py": plain_models(
            PythonTypes(catalog),
            "The messages of ACP v1.",
            base="nod_protocol.acp.v1.base.AcpModel",
            aliases=False,
        ),
        "acp/v1/methods.py": render("acp/methods.py", methods=methods),
    } | {
        f"acp/v1/{side}.py": render(
            "acp/side.py", side=side, methods=[each for each in methods if each.side == side]
        )
        for side in ("agent", "client")
    }


def reference(catalog: Catalog) -> str:
    return render("reference/methods.md", methods=read_methods(catalog), topics=catalog.documents)
