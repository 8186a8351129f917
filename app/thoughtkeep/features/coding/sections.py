"""Split a project's own files into sections, each of which can stand as a memory."""

import configparser
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from xml.etree import ElementTree

from markdown_it import MarkdownIt

from thoughtkeep.core.errors import Invalid
from thoughtkeep.language.pieces import split_text
from thoughtkeep.memory.capture.secrets import mask_secrets

MAX_SECTION = 4_000

_PROCEDURE = re.compile(
    r"(?i)\b(?:install\w*|build\w*|run\w*|test\w*|set ?up|usage|deploy\w*|releas\w*|commands?|scripts|how to"
    r"|quick ?start|getting started|workflow)\b"
)
_HEURISTIC = re.compile(r"(?i)\b(?:rules?|conventions?|style|guidelines?|gotchas?|pitfalls?|never|always)\b")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w -]+(?::.*)?\n)+---\n")
_DECORATION = re.compile(r"(?s)<!--.*?(?:-->|$)|\[?!\[[^\[\]]*+\]\([^()]*+\)(?:\]\([^()]*+\))?")
_PACKAGE_FIELDS = ("name", "description", "type", "engines", "packageManager", "workspaces")
_PACKAGE_SECTIONS = ("scripts", "dependencies", "devDependencies", "peerDependencies")
_ROOT = re.compile(r"(?im)^[ \t]*root[ \t]*=.*")
_LINE = re.compile(r"\bline:? +(\d+)")
_BLOCKS = MarkdownIt("commonmark").disable("inline")


class Section(NamedTuple):
    """`name` finds the section again in the next version of its file."""

    name: str
    text: str
    type: str
    redacted: bool


def split_file(path: str, content: str) -> list[Section]:
    """A file's sections. Any file that is not a known manifest is read as Markdown."""
    file = PurePosixPath(path)
    content = content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    split = _splitter(file)
    try:
        parts = [(f"{path} {name}", body) for name, body in split(content)] if split else _markdown(content)
    except (ValueError, RecursionError, configparser.Error, ElementTree.ParseError) as error:
        # Only the place is quoted, since the line itself could hold a secret.
        place = "".join(f" at line {line}" for line in _LINE.findall(str(error))[:1])
        raise Invalid(f"It cannot be parsed{place}. Mend it, and run intake again.") from None
    seen: Counter[str] = Counter()
    sections = []
    for heading, body in parts:
        body, secrets = mask_secrets(body)  # Before it is cut, so that no secret is cut in two.
        for piece in split_text(body, MAX_SECTION):
            seen[heading] += 1
            text, more = mask_secrets(f"{heading}:\n{piece}" if heading else piece)
            redacted = bool(secrets or more)
            sections.append(Section(f"{heading}#{seen[heading]}", text, _type(file, heading), redacted))
    return sections


def reading_order(path: str) -> tuple[int, int]:
    """What was written for agents comes first, then other prose, then manifests; the top before folders."""
    file = PurePosixPath(path)
    kind = 0 if file.name.lower() in ("claude.md", "agents.md") else 2 if _splitter(file) else 1
    return kind, len(file.parts)


def _splitter(file: PurePosixPath) -> Callable[[str], Iterator[tuple[str, str]]] | None:
    manifests = {"package.json": _package, "pyproject.toml": _pyproject, ".editorconfig": _editorconfig}
    return _csproj if file.suffix.lower() == ".csproj" else manifests.get(file.name.lower())


def _type(file: PurePosixPath, heading: str) -> str:
    own = heading.removeprefix(f"{file} ").rpartition(" > ")[2]
    if file.name.lower() == ".editorconfig" or _HEURISTIC.search(own):
        return "heuristic"
    if _splitter(file):
        return "procedure" if own == "scripts" else "insight"
    return "procedure" if _PROCEDURE.search(own) else "insight"


def _markdown(content: str) -> list[tuple[str, str]]:
    """Bodies under their headings. The title is left out of the trail, since every section shares it."""
    content = _FRONT_MATTER.sub("", content)
    lines = content.split("\n")
    tokens = _BLOCKS.parse(content)
    trail: dict[str, str] = {}
    heading, start = "", 0
    parts = []
    for token, title in pairwise(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            parts.append((heading, lines[start : token.map[0]]))
            trail = {tag: text for tag, text in trail.items() if "h1" < tag < token.tag}
            trail[token.tag] = _DECORATION.sub("", title.content).strip()[:200]
            heading, start = " > ".join(trail.values()), token.map[1]
    parts.append((heading, lines[start:]))
    return [(heading, _DECORATION.sub("", "\n".join(body))) for heading, body in parts]


def _package(content: str) -> Iterator[tuple[str, str]]:
    package = json.loads(content)
    if not isinstance(package, dict):
        raise ValueError("not an object")
    yield "package", _lines({key: package[key] for key in _PACKAGE_FIELDS if key in package})
    yield from ((key, _lines(package[key])) for key in _PACKAGE_SECTIONS if key in package)


def _pyproject(content: str) -> Iterator[tuple[str, str]]:
    for name, table in tomllib.loads(content).items():
        if name == "tool" and isinstance(table, dict):
            yield from ((f"[tool.{tool}]", _lines(options)) for tool, options in table.items())
        else:
            yield f"[{name}]", _lines(table)


def _editorconfig(content: str) -> Iterator[tuple[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, default_section="")
    # Indentation means nothing here, and `root = true` stands outside any section.
    parser.read_file(line.strip() for line in _ROOT.sub("", content).split("\n"))
    yield from ((f"[{name}]", _lines(dict(parser[name]))) for name in parser.sections())


def _csproj(content: str) -> Iterator[tuple[str, str]]:
    if "<!DOCTYPE" in content:
        raise ValueError("entities could expand without bound")
    project = ElementTree.fromstring(content)
    properties = {node.tag.rpartition("}")[2]: node.text for node in project.iterfind("{*}PropertyGroup/*")}
    yield "properties", _lines({**project.attrib, **properties})
    for kind in ("PackageReference", "ProjectReference"):
        nodes = project.iterfind(f"{{*}}ItemGroup/{{*}}{kind}")
        yield (
            kind,
            "\n".join(f"{node.get('Include', '')} {node.get('Version', '')}".strip() for node in nodes),
        )


def _lines(value: Any) -> str:
    if not isinstance(value, dict):
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return "\n".join(
        f"{key} = {item if isinstance(item, str) else json.dumps(item, ensure_ascii=False, default=str)}"
        for key, item in value.items()
    )
