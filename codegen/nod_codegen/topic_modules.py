"""Splits a module of models into one module for each schema file, to be imported when needed."""

import ast
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePath

from nod_codegen.errors import SchemaError
from nod_codegen.output import header
from nod_codegen.python_types import PythonTypes
from nod_codegen.subschemas import references


def names_by_topic(types: PythonTypes) -> dict[str, list[str]]:
    """The classes and aliases of each schema file, by the file's name."""
    topics: dict[str, list[str]] = {}
    for name in types.shapes:
        topics.setdefault(_topic(types, name), []).append(name)
    return topics


def topic_modules(types: PythonTypes, source: str, package: str) -> dict[str, str]:
    """By topic, its part of `source`. Each gets all the imports, and ruff removes the unused."""
    imports, definitions = _parts(source)
    topics = names_by_topic(types)
    used = {
        topic: sorted({it for name in names for it in references(types.shapes[name])} - {*names})
        for topic, names in topics.items()
    }
    _refuse_cycles(types, used)

    def lines(topic: str) -> Iterator[str]:
        yield header(f"The models of `{topic}.json`.")
        yield from imports
        yield from (f"from {package}.{_topic(types, it)} import {it}" for it in used[topic])
        yield from (text for name, text in definitions.items() if name in topics[topic])

    return {topic: "\n".join(lines(topic)) + "\n" for topic in topics}


def _topic(types: PythonTypes, name: str) -> str:
    return PurePath(types.places[name].source).stem


def _parts(source: str) -> tuple[list[str], dict[str, str]]:
    """The import statements, and by name each definition with its docstring."""
    imports, lines = [], source.split("\n")
    definitions: dict[str, str] = {}
    for statement in ast.parse(source).body[1:]:
        text = "\n".join(lines[statement.lineno - 1 : statement.end_lineno])
        match statement:
            case ast.Import() | ast.ImportFrom():
                imports.append(text)
            case ast.ClassDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
                definitions[name] = f"\n\n{text}"
            case _:
                definitions[next(reversed(definitions))] += f"\n{text}"
    return imports, definitions


def _refuse_cycles(types: PythonTypes, used: Mapping[str, list[str]]) -> None:
    graph = {topic: {_topic(types, name) for name in names} for topic, names in used.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        cycle = error.args[1]
        name = next(it for it in used[cycle[1]] if _topic(types, it) == cycle[0])
        told = f"The files {', '.join(cycle[1:])} refer to each other. Move this definition."
        raise SchemaError(types.places[name], told) from None
