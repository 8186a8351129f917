"""Finds the app's SQL in its source, without running it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path

import thoughtkeep

APP = Path(thoughtkeep.__file__).parent
UNKNOWN = "\0"
"""Stands for a piece of a statement that is known only when it runs."""

_STATEMENT = re.compile(r"\s*(SELECT|WITH|INSERT INTO|UPDATE|DELETE FROM)\s")
_WRITE = re.compile(r"\b(?:INSERT INTO|(?<!DO )(?<!FOR )(?<!KEY )UPDATE|DELETE FROM|TRUNCATE)\s+([a-z_\0]+)")
_RUNS = {"all", "first", "one", "value", "column", "run", "run_many"}
_RUNS_ON_ASYNCPG = {"execute", "executemany", "fetch", "fetchrow", "fetchval"}


@dataclass(frozen=True)
class Sql:
    path: str
    line: int
    text: str


def _texts(node: ast.expr, names: dict) -> list[str]:
    """What an expression comes to, given its module's constants. A choice gives both of its sides."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.IfExp(body=one, orelse=other):
            return _texts(one, names) + _texts(other, names)
        case ast.FormattedValue(value=value):
            return _texts(value, names)
        case ast.JoinedStr() | ast.BinOp(op=ast.Add()):
            texts = [""]
            for part in node.values if isinstance(node, ast.JoinedStr) else (node.left, node.right):
                texts = [text + more for text in texts for more in _texts(part, names)]
            return texts
        case ast.Subscript(value=ast.Name(id=name)) if isinstance(names.get(name), dict):
            return [each if isinstance(each, str) else UNKNOWN for each in names[name].values()] or [UNKNOWN]
    try:
        value = eval(compile(ast.Expression(node), "<sql>", "eval"), {"__builtins__": {}, **names})
    except (NameError, AttributeError, TypeError, SyntaxError):
        return [UNKNOWN]
    if isinstance(value, tuple) and all(isinstance(each, str) for each in value):
        return list(value)
    return [str(value) if isinstance(value, str | int | float) else UNKNOWN]


@cache
def _modules() -> list[tuple[str, ast.Module]]:
    paths = (path for path in sorted(APP.rglob("*.py")) if "migrations" not in path.parts)
    return [(path.relative_to(APP).as_posix(), ast.parse(path.read_text())) for path in paths]


def _method_calls(tree: ast.Module, methods: set[str]) -> Iterator[ast.Call]:
    for node in ast.walk(tree):
        is_call = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
        if is_call and node.func.attr in methods and node.args:
            yield node


def statements() -> Iterator[Sql]:
    """Each statement that is handed to a connection, and each insert by `Db.insert` with named columns."""
    for path, tree in _modules():
        calls = list(_method_calls(tree, _RUNS | _RUNS_ON_ASYNCPG))
        names = _constants(path) if calls else {}
        # `for statement in CONSTANT` runs each of them.
        loops = {
            node.target.id: node.iter
            for node in ast.walk(tree)
            if isinstance(node, ast.For) and isinstance(node.target, ast.Name)
        }
        for call in calls:
            first = call.args[0]
            for text in _texts(loops.get(first.id, first) if isinstance(first, ast.Name) else first, names):
                is_unread = text.startswith(UNKNOWN) and ast.unparse(call.func.value) == "db"
                if _STATEMENT.match(text) or is_unread:
                    yield Sql(path, call.lineno, text)
        for call in _method_calls(tree, {"insert"}):
            if isinstance(table := getattr(call.args[0], "value", None), str):
                columns = ", ".join(f'"{each.arg}"' for each in call.keywords if each.arg)
                yield Sql(path, call.lineno, f"SELECT {columns} FROM {table}")


def _constants(path: str) -> dict:
    module = import_module("thoughtkeep." + path.removesuffix(".py").replace("/", "."))
    return {name: value for name, value in vars(module).items() if name.isupper()}


def writes() -> Iterator[tuple[str, str]]:
    """Each table that a file writes, and that file. A table whose name is computed is `UNKNOWN`."""
    for path, tree in _modules():
        for node in ast.walk(tree):
            if isinstance(node, ast.JoinedStr | ast.Constant):
                for text in _texts(node, {}):
                    yield from ((table, path) for table in _WRITE.findall(text))
        for call in _method_calls(tree, {"insert", "insert_many"}):
            if ast.unparse(call.func.value) == "db":
                yield from ((table, path) for table in _texts(call.args[0], {}))
