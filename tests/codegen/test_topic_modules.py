"""The ACP models, in one module for each schema file."""

import json
import typing

import pytest

from nod_codegen.catalog import Catalog
from nod_codegen.errors import SchemaError
from nod_codegen.models import plain_models
from nod_codegen.python_types import PythonTypes
from nod_codegen.topic_modules import topic_modules
from nod_protocol.acp import v1, v2


@pytest.mark.parametrize("acp", [v1, v2])
def test_every_public_name_is_listed_and_found(acp):
    assert {"PromptRequest", "Agent"} <= set(acp.__all__) <= set(dir(acp))
    assert all(getattr(acp, name) is getattr(acp.models, name) for name in acp.models.__all__)
    assert typing.get_type_hints(acp.Agent.prompt)["params"] is acp.PromptRequest
    assert acp.METHODS["session/prompt"].params is acp.PromptRequest
    with pytest.raises(AttributeError, match="has no attribute 'Missing'"):
        _ = acp.Missing


def test_files_that_refer_to_each_other_are_refused(tmp_path):
    for own, other in (("Hen", "Egg"), ("Egg", "Hen")):
        source = {"$ref": f"{other.lower()}.json#/$defs/{other}"}
        definition = {"type": "object", "properties": {"source": source}}
        (tmp_path / f"{own.lower()}.json").write_text(json.dumps({"$defs": {own: definition}}))
    types = PythonTypes(Catalog.read(tmp_path))
    with pytest.raises(SchemaError, match=r"The files (egg, hen|hen, egg) refer to each other"):
        topic_modules(types, plain_models(types, "Birds."), "birds")
