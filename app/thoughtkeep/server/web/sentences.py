"""The server's messages, cut into sentences that a catalogue can hold, and found in the source.

A message is written once, in English, for every door. Some of its sentences are for programs: they name a
route, a field or an id. A page leaves those out, unless a catalogue words them for people.
"""

import ast
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
# No page shows the errors of these modules.
UNSEEN = {"bridge", "cli", "mcp", "migrations", "settings", "tools", "backup", "doctor", "service"}
UNSEEN |= {"config", "custody", "master_key", "embedded"}
# Beside Problems, these hold sentences for the user: an exception's class, a function, or a list's name.
TELLING = re.compile(r"Unreadable|Unknown|NotReady|End|degraded|deviations|\w+_(notice|trouble)|cap_reached")

_BREAK = re.compile(r"(?<=[.!?]) |; (?=[\w.]+: )")
_FIELD = re.compile(r"([a-z][\w.]*): (.+)", re.DOTALL)
_FOR_PROGRAMS = re.compile(
    r"/api\b|/mcp\b|`|(?<![\w./“\"'-])[a-z]+(_[a-z]+)+\b(?!\.\w)|ISO \d|This key\b"
    r"|\b(ids?|UUID|scope|null|[Tt]he body|(Input|String|List|Value) should|Field required|Extra inputs)\b"
)


def sentences(message: str) -> Iterator[tuple[str | None, str]]:
    """Each sentence, with the field that it is about if it names one, as in `text: it is empty.`"""
    for part in filter(None, map(str.strip, _BREAK.split(message))):
        field, sentence = found.groups() if (found := _FIELD.fullmatch(part)) else (None, part)
        yield field, sentence if sentence.endswith((".", "!", "?")) else f"{sentence}."


def is_for_programs(sentence: str) -> bool:
    """Whether it has words that only someone who calls the API would know."""
    return bool(_FOR_PROGRAMS.search(sentence))


def in_source() -> Iterator[tuple[str, str, int]]:
    """Each sentence for people that can reach a page, with {0} for a value; and its file and line."""
    paths = [path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*.py"))]
    trees = {path: ast.parse((PACKAGE / path).read_text()) for path in paths}
    problems = _problem_names(list(trees.values()))
    for path, tree in trees.items():
        if UNSEEN.isdisjoint(path.with_suffix("").parts):
            for node in ast.walk(tree):
                for message in _messages(node, problems):
                    for _, sentence in sentences(message):
                        if re.search("[a-z]+ [a-z]", sentence) and not is_for_programs(sentence):
                            yield _numbered(sentence), str(path), getattr(node, "lineno", 0)


def _problem_names(trees: list[ast.Module]) -> set[str]:
    classes = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    names, more = set[str](), {"Problem"}
    while more:
        names |= more
        more = {each.name for each in classes if names & set(map(_name, each.bases))} - names
    return names - {"CannotStart"}


def _name(node: ast.AST) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "name", ""))


def _messages(node: ast.AST, problems: set[str]) -> Iterator[str]:
    if isinstance(node, ast.Call) and (node.args or node.keywords):
        called = node.func.value if isinstance(node.func, ast.Attribute) else node.func
        if _name(node.func) in problems or TELLING.fullmatch(_name(called)):
            yield from _texts([*node.args, *node.keywords][0])
    elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and TELLING.fullmatch(node.name):
        for statement in node.body[bool(ast.get_docstring(node)) :]:
            yield from (text for text in _texts(statement) if ". " in f"{text} ")


def _texts(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.JoinedStr):
        yield "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from _texts(child)


def _numbered(sentence: str) -> str:
    numbers = count()
    return re.sub(r"\{\}", lambda _: f"{{{next(numbers)}}}", sentence)
