"""All that a file or a folder of schemas declares: definitions, tools and kinds of entry."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nod_codegen.declarations import ToolDeclaration, mcp_tools, x_tool
from nod_codegen.documents import Document, Place, schema_files
from nod_codegen.errors import TOO_DEEP, SchemaError
from nod_codegen.likely_mistakes import likely_mistakes
from nod_codegen.linker import Definition, Import, Linker
from nod_codegen.names import class_name
from nod_codegen.resolver import Fetch, Resolver
from nod_codegen.subschemas import ASSERTIONS, DEFINITION_KEYWORDS, Json, target
from nod_protocol.record import KINDS

MAX_KIND_VERSION = 1000


@dataclass(frozen=True)
class Tool:
    declaration: ToolDeclaration
    arguments: str
    """The name of a definition, as is `result`."""
    result: str
    is_inline: bool
    """Whether the arguments are written in the declaration, rather than referred to."""


@dataclass(frozen=True)
class Kind:
    name: str
    model: str
    ignorable: bool
    forked: bool
    version: int
    place: Place


@dataclass(frozen=True)
class Catalog:
    files: dict[str, Document]
    """By path in the folder, without `.json`."""
    linked: dict[str, Definition]
    """By Python name, with those that are imported."""
    tools: list[Tool]
    names_by_schema: dict[int, str]
    """By the `id` of the schema in `files`, for a catalog that imports from this one."""
    warnings: list[str]

    @classmethod
    def read(
        cls, path: Path, imports: Mapping[str, "Catalog"] = {}, fetch: Fetch | None = None
    ) -> "Catalog":
        """`imports` has, by module, the schemas whose models are generated elsewhere."""
        return _Reader(imports, fetch).read(path)

    @cached_property
    def documents(self) -> dict[str, Json]:
        """The JSON of each file, as it was written."""
        return {stem: document.contents for stem, document in self.files.items()}

    @cached_property
    def schemas(self) -> dict[str, Json]:
        """The schema of every definition."""
        return {name: each.schema for name, each in self.linked.items()}

    @cached_property
    def definitions(self) -> dict[str, Json]:
        """The schemas of the definitions that are not imported."""
        return {name: each.schema for name, each in self.linked.items() if not each.imported}

    def having(self, keyword: str) -> dict[str, Json]:
        """The definitions that carry `keyword`."""
        return {name: shape for name, shape in self.definitions.items() if keyword in shape}

    def unaliased(self, name: str) -> str:
        """The definition that `name` stands for, if it is a reference and no more."""
        while self.schemas[name].keys() & ASSERTIONS == {"$ref"}:
            name = target(self.schemas[name])
        return name

    @cached_property
    def kinds(self) -> list[Kind]:
        kinds: list[Kind] = []
        for kind in map(self._kind, self.having("x-kind")):
            place = kind.place.at("x-kind")
            for other in kinds:
                if kind.name == other.name or kind.model == other.model:
                    told = f"{other.model} is the kind {other.name!r} already."
                    raise SchemaError(place, f"{told} Give each kind its own name and schema.")
            kinds.append(kind)
        return kinds

    def _kind(self, name: str) -> Kind:
        shape, place = self.schemas[name], self.linked[name].place
        if not isinstance(shape["x-kind"], str) or shape["x-kind"] in ("", "$comment"):
            raise SchemaError(place.at("x-kind"), 'A kind is a name, such as "hotel/booking".')
        flags = {key: shape.get(f"x-{key}", False) for key in ("ignorable", "forked")}
        for key, flag in flags.items():
            if not isinstance(flag, bool):
                raise SchemaError(place.at(f"x-{key}"), "Give true or false, without quotes.")
        version = shape.get("x-version", 1)
        if type(version) is not int or not 1 <= version <= MAX_KIND_VERSION:
            told = f"A version is a whole number from 1 to {MAX_KIND_VERSION}. Count up by one."
            raise SchemaError(place.at("x-version"), told)
        return Kind(shape["x-kind"], self.unaliased(name), version=version, place=place, **flags)

    def refuse_built_in_kinds(self) -> None:
        for name, shape in self.having("x-kind").items():
            if any(shape["x-kind"] == kind.name for kind in KINDS):
                place = self.linked[name].place.at("x-kind")
                raise SchemaError(place, "nod itself has this kind. Give yours another name.")


class _Reader:
    def __init__(self, imports: Mapping[str, Catalog], fetch: Fetch | None) -> None:
        self._warnings: list[str] = []
        self._resolver = Resolver(fetch)
        self._imported_uris: set[str] = set()
        imported: dict[int, Import] = {}
        for module, catalog in imports.items():
            for document in catalog.files.values():
                self._resolver.add(document)
                self._imported_uris.add(document.uri)
            for schema, name in catalog.names_by_schema.items():
                imported[schema] = catalog.linked[name].imported or Import(module, name)
        self._linker = Linker(self._resolver, imported, self._warnings)

    def read(self, path: Path) -> Catalog:
        folder = path if path.is_dir() else path.parent
        files = {
            file.relative_to(folder).with_suffix("").as_posix(): Document.read(file)
            for file in schema_files(path)
            if file.resolve().as_uri() not in self._imported_uris
        }
        declared = {document: self._add(document) for document in files.values()}
        for document, tools in declared.items():
            if not tools or "x-tool" in document.contents:
                self._define_file(document)
        declarations = [tool for tools in declared.values() for tool in tools]
        self._check_names(declarations)
        keys = [
            (
                self._define_part(each.arguments, "Arguments"),
                self._define_part(each.result, "Result"),
            )
            for each in declarations
        ]
        linked, names = self._linker.link()
        for document, tools in declared.items():
            if not tools:
                self._require_used(document)
        all_tools = [
            Tool(each, names[arguments], names[result], not _is_reference(each.arguments.contents))
            for each, (arguments, result) in zip(declarations, keys, strict=True)
        ]
        by_schema = {schema: names[key] for schema, key in self._linker.keys_by_schema.items()}
        return Catalog(files, linked, all_tools, by_schema, self._warnings)

    def _add(self, document: Document) -> list[ToolDeclaration]:
        """Make a file known to references, and give its tools."""
        tools = mcp_tools(document, self._warnings)
        if tools is None:
            if not isinstance(document.contents, dict):
                raise SchemaError(document.place, "A schema is a JSON object. Remove the file.")
            tools = [tool] if (tool := x_tool(document)) else []
        try:
            for each in (document, *(it for one in tools for it in (one.arguments, one.result))):
                self._resolver.add(each)
        except RecursionError:
            raise SchemaError(document.place, TOO_DEEP) from None
        return tools

    def _define_file(self, document: Document) -> None:
        root = document.contents
        self._linker.check(root)
        # pydantic exports a recursive model as a root that only refers to the real one.
        is_redirect = _is_reference(root) and "title" not in root
        is_redirect = is_redirect and class_name(target(root)) == class_name(document.label)
        if "x-kind" in root or (root.keys() & ASSERTIONS and not is_redirect):
            self._linker.define(root)
        else:
            self._warnings.extend(likely_mistakes(root, document.place, document.draft))
        self._linker.define_members(root)

    def _define_part(self, document: Document, role: str) -> str:
        """The key of a tool's arguments or result."""
        schema = document.contents
        self._linker.check(schema)
        found = self._resolver.resolve(schema, "$ref") if _is_reference(schema) else None
        if isinstance(found, dict):
            key = self._linker.define(found)
        else:
            key = self._linker.define(schema, class_name(document.label) + role)
        self._linker.define_members(schema)
        return key

    def _check_names(self, tools: list[ToolDeclaration]) -> None:
        first: dict[str, ToolDeclaration] = {}
        for tool in tools:
            place = tool.place.at("name")
            if first.setdefault(tool.name, tool) is not tool:
                told = f"The tool at {first[tool.name].place} has this name too. Rename one."
                raise SchemaError(place, told)
            if not re.fullmatch(r"[\w-]{1,64}", tool.name, re.ASCII):
                told = "Some providers refuse a name that is not 1 to 64 letters, digits, _ and -."
                self._warnings.append(f"{place}: {told} Rename the tool if yours does.")

    def _require_used(self, document: Document) -> None:
        is_table = document.contents.keys() & {"x-capability", "methods"}
        if not is_table and document not in self._linker.used:
            advice = "Give it a `type`, `properties`, `$defs` or `x-tool`, or move it away."
            raise SchemaError(document.place, f"Nothing can be generated from it. {advice}")


def _is_reference(schema: Json) -> bool:
    """Whether `schema` is a `$ref` with nothing of its own to say."""
    return schema.keys() - {"$schema", *DEFINITION_KEYWORDS} == {"$ref"}
