"""The few edits to datamodel-code-generator's output that it has no option for."""

import ast
from collections import defaultdict

_BUILTIN_TYPES = {"bool", "dict", "float", "int", "list", "str"}


class ModuleSource:
    """Positions refer to the text as it was given. ruff tidies the result afterwards."""

    def __init__(self, text: str) -> None:
        self._body = ast.parse(text).body
        if hidden := _hidden_builtins(self._body):
            text = _with_aliases(text, hidden)
            self._body = ast.parse(text).body  # The columns have moved.
        # In bytes, as `ast` counts columns.
        self._lines = f"{text}\n".encode().splitlines(keepends=True)
        self._before: dict[int, list[str]] = defaultdict(list)
        self._statements: dict[str, int] = {}
        self._after_imports = self._body[0].end_lineno or 0
        for index, statement in enumerate(self._body):
            match statement:
                case ast.ClassDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
                    self._statements[name] = index
                case ast.AnnAssign(target=ast.Name(id=name)):
                    self._statements[name] = index
                case ast.Import() | ast.ImportFrom():
                    self._after_imports = statement.end_lineno or 0
                case ast.Expr(value=ast.Call(func=ast.Attribute(attr="model_rebuild"))):
                    # A model is built when it is first used. Building all at import takes minutes
                    # for a few hundred that refer to each other.
                    self._blank(statement)
        for name in sorted({each.id for each in hidden}):
            self.add_import(f"from builtins import {name} as {name}_aliased")

    def defines(self, name: str, *, as_class: bool) -> bool:
        if name not in self._statements:
            return False
        return isinstance(self._body[self._statements[name]], ast.ClassDef) == as_class

    def fields(self, name: str) -> list[ast.AnnAssign]:
        definition = self._body[self._statements[name]]
        assert isinstance(definition, ast.ClassDef)
        return [each for each in definition.body if isinstance(each, ast.AnnAssign)]

    def looks_ahead(self, field: ast.AnnAssign) -> bool:
        """Whether the field's type has a quoted name, as one that is defined later has."""
        quoted = (it.value for it in ast.walk(field.annotation) if isinstance(it, ast.Constant))
        return any(each in self._statements for each in quoted)

    def set_default(self, field: ast.AnnAssign, expression: str) -> None:
        last = (field.annotation.end_lineno or 0) - 1
        kept = self._lines[last][: field.annotation.end_col_offset]
        for index in range(last, field.end_lineno or 0):
            self._lines[index] = b""
        self._lines[last] = kept + f" = {expression}\n".encode()

    def declare_recursive(self, name: str) -> None:
        """Give type checkers a plain alias: pyright fails on a recursive `TypeAliasType`."""
        statement = self._body[self._statements[name]]
        assert isinstance(statement, ast.Assign)
        assert isinstance(statement.value, ast.Call)
        plain = f"{name}: TypeAlias = {ast.unparse(statement.value.args[1])}"
        if "Union[" in plain or "Optional[" in plain:  # ruff would put `|` beside a quoted name.
            plain += "  # noqa: UP007, UP045"
        self._blank(statement)
        both = f"if TYPE_CHECKING:\n    {plain}\nelse:\n    {ast.unparse(statement)}\n"
        self._lines[statement.lineno - 1] = both.encode()

    def remove(self, name: str) -> None:
        self._blank(self._body[self._statements[name]])

    def add_import(self, line: str) -> None:
        self._before[self._after_imports].insert(0, line)

    def add_statement(self, line: str) -> None:
        """Add a statement below the imports."""
        self._before[self._after_imports].append(line)

    def append(self, text: str) -> None:
        self._lines.append(f"\n{text}\n".encode())

    def text(self) -> str:
        return "".join(
            "".join(f"{each}\n" for each in self._before[index]) + line.decode()
            for index, line in enumerate([*self._lines, b""])
        )

    def _blank(self, statement: ast.stmt) -> None:
        for index in range(statement.lineno - 1, statement.end_lineno or 0):
            self._lines[index] = b""


def _hidden_builtins(body: list[ast.stmt]) -> list[ast.Name]:
    """The uses of builtin types that need an alias.

    To a type checker, a field named `list` hides that type from the fields below it. The generator
    gives such a type an alias only if the field has a default.
    """
    uses: list[ast.Name] = []
    for definition in body:
        hidden: set[str] = set()
        for field in definition.body if isinstance(definition, ast.ClassDef) else ():
            if isinstance(field, ast.AnnAssign):
                names = (it for it in ast.walk(field.annotation) if isinstance(it, ast.Name))
                uses += [each for each in names if each.id in hidden]
                hidden |= {ast.unparse(field.target)} & _BUILTIN_TYPES
    return uses


def _with_aliases(text: str, uses: list[ast.Name]) -> str:
    lines = text.encode().splitlines(keepends=True)
    for use in sorted(uses, key=lambda each: -each.col_offset):
        line, end = lines[use.lineno - 1], use.end_col_offset
        lines[use.lineno - 1] = line[:end] + b"_aliased" + line[end:]
    return b"".join(lines).decode()
