"""Names that their shape gives away, in any language: addresses, paths, symbols, commands and tags."""

import re
from collections.abc import Iterator

from thoughtkeep.memory.graph.names.found import FoundName, without_overlaps
from thoughtkeep.memory.graph.names.lists import TECHNOLOGIES

_EXTENSIONS = (
    "py|pyi|js|mjs|cjs|jsx|ts|tsx|java|kt|cs|csproj|sln|go|rs|rb|php|c|h|cpp|hpp|swift|scala|sh|ps1|sql|json"
    "|ya?ml|toml|ini|cfg|conf|env|xml|html|css|scss|vue|md|rst|txt|csv|lock|log|tf|proto|gradle|pdf|docx?"
    "|xlsx?|pptx?|png|jpe?g|svg|zip|ipynb"
)
_PROGRAMS = (
    "git|npm|npx|pnpm|yarn|pip|uv|poetry|cargo|docker(?:[ -]compose)?|kubectl|helm|terraform|dotnet|alembic"
    "|apt(?:-get)?|brew|systemctl|gradle|mvn|gh|conda"
)
_SUBCOMMANDS = (
    "add|apply|bisect|build|checkout|cherry-pick|ci|clean|clone|commit|describe|diff|down|exec|fetch|get|init"
    "|install|logs?|merge|plan|publish|pull|push|rebase|reset|restart|restore|rollout|run|stash|status|sync"
    "|test|up|update|upgrade"
)
_INSTALL = r"(?:(?:pip3?|npm|apt(?:-get)?|brew|gem|conda) install|(?:yarn|pnpm|cargo|uv|poetry) add|npm i)"
_EDGE = r"(?<![\w./@#$\\-])"

# The earlier pattern wins where two overlap. The group `name` is the label, if it is less than the match.
_SHAPES = [
    (type_, re.compile(pattern))
    for type_, pattern in [
        ("artifact", r"\b(?:https?://|www\.)[^\s<>\"'`)\]]*[^\s<>\"'`)\].,;:!?]"),
        ("concept", r"\[\[(?P<name>[^\[\]|#\n]{1,100})(?:[|#][^\[\]\n]{0,100})?\]\]"),
        ("artifact", r"(?<!`)`(?P<name>(?=[^`\n]{0,80}[^\W\d])[^`\n]{2,80})`(?!`)"),
        ("artifact", rf"{_EDGE}[\w.+-]{{1,64}}@[\w-]{{1,63}}(?:\.[\w-]{{1,63}})+"),
        ("technology", rf"{_EDGE}@[a-z][\w-]*/[a-z][\w-]*"),
        ("person", rf"{_EDGE}@(?P<name>[^\W\d_]\w+(?:[.-]\w+)*)(?![\w(])"),
        (
            "concept",
            r"(?<![^\s(])#(?![0-9a-fA-F]{6}\b|[0-9a-f]{3}\b|include|define)(?P<name>[^\W\d_][\w/-]*\w)",
        ),
        (
            "artifact",
            rf"{_EDGE}(?:(?:GET|POST|PUT|PATCH|DELETE) /|(?:~|\.\.?)?/(?=[\w.-]+/))[\w./{{}}:<>-]*[\w}}>]",
        ),
        (
            "artifact",
            rf"{_EDGE}(?:[A-Z]:\\)?(?:[\w.-]+[/\\])*[\w-]+(?:\.[\w-]+)*\.(?:{_EXTENSIONS})(?![\w/])",
        ),
        (
            "artifact",
            rf"{_EDGE}(?:(?:src|app|lib|tests?|docs|scripts|pkg|cmd|\.\w+)/[\w./-]*\w|/[a-z]{{3,}}\w*\b)",
        ),
        ("artifact", rf"{_EDGE}(?:Dockerfile|Makefile|\.(?:env|gitignore|[a-z]+rc))\b"),
        (
            "technology",
            rf"\b{_INSTALL} (?:-[\w-]+ )*(?P<name>(?!(?:and|to|the|fails?|is|in|on)\b)[a-z][\w-]+)",
        ),
        (
            "artifact",
            rf"\b(?:{_PROGRAMS}) (?:run (?!in|on|the|to)[a-z:]+|{_SUBCOMMANDS})\b(?: --?[a-z][\w-]*)*",
        ),
        ("artifact", r"(?<![\w./-])\$?(?P<name>[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b"),
        (
            "artifact",
            r"\b(?:HTTP [1-5]\d\d|HTTP/[23]|CVE-\d{4}-\d+|0x[0-9A-Fa-f]{8}|[A-Z]{2,6}-\d{3,6}"
            r"|[A-Z]{1,4}\d{4,5})\b",
        ),
        (
            "artifact",
            r"\b(?:E(?:CONN|NO|ADDR|ACCES|PERM|PIPE|TIMED|EXIST|MFILE|AGAIN|INVAL)(?!UGH|RM)[A-Z]*)\b",
        ),
        ("artifact", r"\b(?:SIG(?:TERM|KILL|SEGV|INT|HUP|ABRT)|\d\dP\d\d)\b"),
        ("artifact", rf"{_EDGE}(?P<name>[A-Za-z_]\w+(?:\.[A-Za-z_]\w*)*)\(\)"),
        ("artifact", rf"{_EDGE}(?:[A-Za-z]\w*\.)*_{{0,2}}[a-z][a-z0-9]*(?:_[a-z0-9]+)+_{{0,2}}\b"),
        ("artifact", rf"{_EDGE}(?!Ma?c[A-Z])(?:I?(?:[A-Z][a-z0-9]+){{2,}}|[a-z]{{2,}}(?:[A-Z][a-z0-9]+)+)\b"),
    ]
]
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_BLOB = re.compile(r"(?<!\S)\S{300,}")


def prose_of(text: str) -> str:
    """Blank out code blocks and blobs, whose every token would pass for a name. Offsets stay as they are."""
    return _BLOB.sub(_blank, _FENCE.sub(_blank, text))


def shaped_names(prose: str) -> list[FoundName]:
    """Return the names that have a telling shape."""
    return without_overlaps(*(_matches(type_, pattern, prose) for type_, pattern in _SHAPES))


def _matches(type_: str, pattern: re.Pattern[str], prose: str) -> Iterator[FoundName]:
    for match in pattern.finditer(prose):
        if label := (match.groupdict().get("name") or match[0]).strip().removesuffix("()"):
            technology = TECHNOLOGIES.get(label.lower())
            yield FoundName(technology or label, "technology" if technology else type_, *match.span())


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
