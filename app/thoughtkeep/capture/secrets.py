"""The secret gate: credentials are refused, or masked where a refusal would lose the rest of a record.

Every pattern starts at a literal and never backtracks over an unbounded run, so the time is linear.
"""

import re
from collections import Counter
from collections.abc import Iterator
from math import log2
from typing import NamedTuple

from thoughtkeep.errors import Invalid

MIN_ASSIGNED_LENGTH = 8
MIN_DIGITLESS_LENGTH = 12
MIN_RANDOM_LENGTH = 16
MIN_RANDOM_BITS = 3.0
# Random text changes between capitals, small letters and digits every two characters or so; names do not.
MAX_RANDOM_RUN = 3.2
CONTEXT_WORDS = 6
SAMPLE_LENGTH = 80


class Finding(NamedTuple):
    """Where a secret lies, and what kind it is."""

    start: int
    end: int
    kind: str


class Shape(NamedTuple):
    """A credential that is known by its form. The pattern runs only on text that holds one of the cues."""

    kind: str
    cues: tuple[str, ...]
    pattern: re.Pattern[str]


def _token(kind: str, cues: str, pattern: str) -> Shape:
    return Shape(kind, tuple(cues.split()), re.compile(rf"(?<![\w-])(?P<secret>{pattern})", re.ASCII))


_PEM = r"-----{} [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----"
_BREAK = r"(?:\s|\\[rn])"
PRIVATE_KEY = Shape(
    "private key",
    ("PRIVATE KEY",),
    re.compile(
        rf"(?P<secret>{_PEM.format('BEGIN')}{_BREAK}*+(?=MI[A-Z]|b3Bl|[\w+/]{{16}}|Proc-Type|Version:|Comment:)"
        rf"(?:(?:[^-]++|-(?!----))*+{_PEM.format('END')}|[\w+/=]++(?:{_BREAK}++[\w+/=]{{16,}}+)*+))"
    ),
)
SHAPES = (
    PRIVATE_KEY,
    _token("AWS access key", "AKIA ASIA", r"(?:AKIA|ASIA(?=[A-Z]{0,15}\d))[A-Z0-9]{16}(?![A-Z0-9])"),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"(?:gh[pousr]|github_pat)_\w{30,}+"),
    _token("GitLab token", "glpat-", r"glpat-[\w-]{20,}+"),
    _token("Slack token", "xox xapp-", r"(?:xox[abeoprs]|xapp)-\d[\w-]{9,}+"),
    _token("Slack token", "hooks.slack.com", r"hooks\.slack\.com/services/T\w++/B\w++/\w{20,}+"),
    _token(
        "LLM provider key", "sk-", r"sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{20,}+|[^\W_]{20,}+[\w-]*+)"
    ),
    _token("LLM provider key", "gsk_ xai- pplx- hf_ r8_", r"(?:gsk_|xai-|pplx-|hf_|r8_)[^\W_]{30,}+"),
    _token("Google API key", "AIza", r"AIza[\w-]{35,}+"),
    _token("Stripe key", "k_live_", r"[sr]k_live_\w{16,}+"),
    _token("npm token", "npm_", r"npm_[^\W_]{36,}+"),
    _token("Thoughtkeep key", "tk_", r"tk_[\w-]{43}(?![\w-])"),
    _token("JWT", "eyJ", r"eyJ[\w-]{8,}+\.ey[\w-]{6,}+\.[\w-]{8,}+"),
    Shape(
        "Azure storage key",
        ("Key=", "key="),
        re.compile(r"(?i:Account|SharedAccess)[Kk]ey=(?P<secret>[A-Za-z0-9+/]{20,}+={0,2})"),
    ),
    Shape(
        "GCP service account",
        ("private_key_id",),
        re.compile(r"""private_key_id\\?["']\s*+:\s*+\\?["'](?P<secret>\w{6,}+)"""),
    ),
    Shape(
        "connection string with a password",
        ("://",),
        re.compile(r"://[^\s:/@?#]*+:(?!\d++[?#,])(?P<secret>[^\s/@]++)@(?=[\w\[/])"),
    ),
    Shape(
        "connection string with a password",
        (";",),
        re.compile(r"""(?i)=[^;=\n]*+; ?(?:password|pwd) ?= ?["']?(?P<secret>[^\s;"']++)"""),
    ),
)

_CREDENTIAL = re.compile(
    r"(?P<key>(?:api|access|secret|private|auth|master|signing|encryption)[ _-]?key"
    r"|(?:access|auth|api)[_-]?token)"
    r"|secret|token|pass(?:word|wd|phrase)|pwd|credential|bearer|authorization",
    re.IGNORECASE,
)
_ASSIGNMENT = re.compile(
    r"""(?P<closed>\\?["'])?[ \t]{0,8}(?P<sign>=>|:=|=(?!=)|:)[ \t]{0,8}(?P<quote>\\?["'`])?"""
    r"""(?P<value>[^\s"'`,;\\]{1,512}+)"""
)
_NEXT_WORDS = re.compile(rf"""s?["'`*:]{{0,3}}(?:\s{{1,8}}\S{{1,512}}+){{1,{CONTEXT_WORDS}}}""")
_WORD = re.compile(r"""[^\s"'`,;()]+""")
_INTRODUCTIONS = frozenset({"is", "was", "now", "basic", "bearer", "=", ":"})
_REFERENCE = re.compile(
    r"""[$%<{\[(*…]|\.\.|~/|\.?/[\w.-]{1,16}(?:/|$)|[A-Za-z]:$|[\w+]{1,16}://|[\w.]++[(\[]"""
)
_PLACEHOLDER = re.compile(
    r"(?i)xxxxx|\*\*\*|…|your[_-]|[_-]here$|change[_-]?me|placeholder|redacted|^(?:password|pass|pwd|secret)$"
)
_CODE_NAME = re.compile(
    r"[A-Z]++\d?(?:_[A-Z]*+\d?)++|[A-Za-z]++(?:[_.][A-Za-z_]++)++|[a-z]++(?:[A-Z][a-z]{2,}+)++"
)
_HASH = re.compile(r"(?i)(?:sha\d++[:-].*|(?:0x)?[0-9a-f-]++)")
_PATH = re.compile(r".*\.[a-z]{1,5}(?:[/:#?].*)?")
_RUN = re.compile(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++")


def refuse_secrets(text: str) -> None:
    """Refuse text that holds a credential, naming its kind and never its value."""
    for finding in _find(text):
        raise Invalid(
            f"This looks like it holds a secret ({finding.kind}), so it was not stored. "
            "Leave the value out, or write where it is kept, such as $API_KEY.",
            code="secret_detected",
        )


def mask_secrets(text: str) -> tuple[str, list[str]]:
    """Replace each credential with a marker. Returns text that passes the gate, and the kinds found."""
    kinds: dict[str, None] = {}
    # Masking shortens the text, which can bring another value within reach of a credential's name.
    while findings := sorted(_find(text), key=lambda finding: finding.start):
        pieces: list[str] = []
        position = 0
        for start, end, kind in findings:
            if start >= position:
                pieces += text[position:start], "[redacted]"
                kinds[kind] = None
            position = max(position, end)
        text = "".join(pieces) + text[position:]
    return text, list(kinds)


def _find(text: str) -> Iterator[Finding]:
    for shape in SHAPES:
        if any(cue in text for cue in shape.cues):
            for match in shape.pattern.finditer(text):
                if shape is PRIVATE_KEY or not _stands_in(match["secret"]):
                    yield Finding(*match.span("secret"), shape.kind)
    for name in _CREDENTIAL.finditer(text):
        yield from _assigned(text, name)
        yield from _mentioned(text, name)


def _assigned(text: str, name: re.Match[str]) -> Iterator[Finding]:
    """The value in `api_key=value`, `"password": "value"` and their like."""
    match = _ASSIGNMENT.match(text, name.end())
    if not match:
        return
    before = text[name.start() - 1 : name.start()]
    value = match["value"].rstrip(".)}")
    if before in ("?", "&"):
        if name[0].lower() == "token":  # Ordinary share links carry one.
            return
        value = value.partition("&")[0]
    if len(value) < MIN_ASSIGNED_LENGTH or not value.isascii() or _stands_in(value):
        return
    # "Wifi password: sunshine42" is a note; the same after `db_password:` is configuration.
    is_code = match["sign"] != ":" or match["closed"] or before == "_" or (name["key"] and " " not in name[0])
    if _is_random(value) or (is_code and _is_literal(value, quoted=bool(match["quote"]))):
        yield Finding(match.start("value"), match.start("value") + len(value), "credential assignment")


def _mentioned(text: str, name: re.Match[str]) -> Iterator[Finding]:
    """Random strings among the few words after a credential's name."""
    following = _NEXT_WORDS.match(text, name.end())
    if not following:
        return
    introduced = True  # In "the token is 3f2a…", hex is the token; in "token bug fixed in 3f2a…", a commit.
    for word in _WORD.finditer(text, following.start(), following.end()):
        value = word[0].rstrip(".!?:")
        is_other = not introduced and _HASH.fullmatch(value)
        if _is_random(value) and not (is_other or _stands_in(value) or _PATH.fullmatch(value)):
            yield Finding(word.start(), word.start() + len(value), "high-entropy credential")
        introduced = introduced and word[0].lower() in _INTRODUCTIONS


def _stands_in(value: str) -> bool:
    """Whether this is a placeholder or a reference, rather than the secret itself."""
    return bool(_REFERENCE.match(value) or _PLACEHOLDER.search(value[:SAMPLE_LENGTH]))


def _is_literal(value: str, *, quoted: bool) -> bool:
    if _CODE_NAME.fullmatch(value) and (value.isupper() or not quoted):
        return False
    return len(value) >= MIN_DIGITLESS_LENGTH or any(character.isdigit() for character in value)


def _is_random(value: str) -> bool:
    if len(value) < MIN_RANDOM_LENGTH or not value.isascii():
        return False
    value = value[:SAMPLE_LENGTH]
    runs = _RUN.findall(value)
    if not runs or sum(map(len, runs)) / len(runs) > MAX_RANDOM_RUN:
        return False
    if sum(map(str.isalpha, value)) < len(value) / 6:  # Dates, versions and telephone numbers.
        return False
    shares = (count / len(value) for count in Counter(value).values())
    return -sum(share * log2(share) for share in shares) >= MIN_RANDOM_BITS
