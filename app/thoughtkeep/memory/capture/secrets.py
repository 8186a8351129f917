"""The secret gate: credentials are refused, or masked where a refusal would lose the rest of a record.

Every pattern starts at a literal and never backtracks over an unbounded run, so the time is linear.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from math import log2
from typing import NamedTuple

from thoughtkeep.core.errors import Invalid

MIN_ASSIGNED_LENGTH = 8
MIN_DIGITLESS_LENGTH = 12
MIN_RANDOM_LENGTH = 16
MIN_RANDOM_BITS = 3.0
# Random text changes between capitals, small letters and digits every two characters or so; names do not.
MAX_RANDOM_RUN = 3.2
CONTEXT_WORDS = 6
SAMPLE_LENGTH = 80
# A path, a model or a version is several short parts, none of which keeps changing its case.
MIN_NAME_PARTS = 3
MAX_PART_LENGTH = 12
MAX_PART_RUNS = 3
# The overlap holds the longest private key.
WINDOW, OVERLAP = 100_000, 16_000
# Searching so many characters for the name of a credential takes about a millisecond.
NAME_STEP, LONGEST_NAME = 3_000, 40


class Finding(NamedTuple):
    """Where a secret lies, and what kind it is."""

    start: int
    end: int
    kind: str


class Shape(NamedTuple):
    """A credential that is known by its form. The pattern runs only on text that holds one of the cues."""

    kind: str
    cues: tuple[str, ...]
    pattern: Callable[[], re.Pattern[str]]


def _lazily(pattern: str, flags: int = 0) -> Callable[[], re.Pattern[str]]:
    """Most texts need few of the patterns, and compiling all would take a fifth of a hook's time."""
    return cache(lambda: re.compile(pattern, flags))


def _token(kind: str, cues: str, pattern: str) -> Shape:
    start = r"(?:(?<![A-Za-z0-9-])|(?<=\\[nrt]))"  # In pasted JSON, a line break is a backslash and a letter.
    return Shape(kind, tuple(cues.split()), _lazily(rf"{start}(?P<secret>{pattern})", re.ASCII))


_PEM = r"-----{} [A-Z0-9 ]{{0,20}}PRIVATE KEY(?: BLOCK)?-----"
_BREAK = r"(?:\s|\\[rn])"
PRIVATE_KEY = Shape(
    "private key",
    ("PRIVATE KEY",),
    _lazily(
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
    _token("PyPI token", "pypi-AgE", r"pypi-AgE[\w-]{50,}+"),
    _token("SendGrid key", "SG.", r"SG\.[\w-]{22}\.[\w-]{43}"),
    _token("private key", "AGE-SECRET-KEY-1", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    _token("Thoughtkeep key", "tk_", r"tk_(?=[\w-]{0,42}[A-Z])[\w-]{43}(?![\w-])"),
    _token("JWT", "eyJ", r"(?<!_)eyJ[\w-]{8,}+\.ey[\w-]{6,}+\.[\w-]{8,}+"),
    Shape(
        "Azure storage key",
        ("Key=", "key="),
        _lazily(r"(?i:Account|SharedAccess)[Kk]ey=(?P<secret>[A-Za-z0-9+/]{20,}+={0,2})"),
    ),
    Shape(
        "GCP service account",
        ("private_key_id",),
        _lazily(r"""private_key_id\\?["']\s*+:\s*+\\?["'](?P<secret>\w{6,}+)"""),
    ),
    Shape(
        "connection string with a password",
        ("://",),
        _lazily(r"://[^\s:/@?#]*+:(?!\d++[?#,])(?P<secret>[^\s/@]++)@(?=[\w\[/])"),
    ),
    Shape(  # A password in base64 may hold a slash, which in a web address would begin the path.
        "connection string with a password",
        ("://",),
        _lazily(r"(?<!http)(?<!https)://[\w.-]*+:(?!\d++/)(?P<secret>[\w+/=]{16,128}+)@(?=\w)"),
    ),
    Shape(
        "connection string with a password",
        (";",),
        _lazily(r"""(?i)=[^;=\n]*+; ?(?:password|pwd) ?= ?["']?(?P<secret>[^\s;"']++)"""),
    ),
)

_CREDENTIAL = _lazily(
    r"(?P<key>(?:api|access|secret|private|auth|master|signing|encryption)[ _-]?key"
    r"|(?:access|auth|api)[_-]?token)"
    r"|secret|token|pass(?:word|wd|phrase)|(?<=_)pass\b|pwd|credential|bearer|authorization"
    r"|passwort|kennwort|contraseña|mot de passe|senha|пароль|密码|密钥|パスワード|APIキー",
    re.IGNORECASE,
)
# Most things that are called a key are no credential, so only a random value that follows at once counts.
_ANY_KEY = _lazily(
    r"(?i)(?=key)(?<![a-z?&])(?<!public.)(?<!pub.)(?<!cache.)(?<!idempotency.)(?<!primary.)(?<!ssh.)(?<!host.)"
    r"""(?P<name>key)["'`*]{0,3}(?: is)? ?[:= ] ?["'`]?(?:base64:)?(?P<value>[\w+/=-]{24,512}+)"""
)
_ASSIGNMENT = _lazily(
    r"""(?P<suffix>(?:_[A-Z0-9]{1,16}+){1,3})?(?P<closed>\\?["'])?[ \t]{0,8}"""
    r"""(?P<sign>=>|:=|=(?!=)|:|>(?=[^<\s]{1,512}+</))[ \t]{0,8}(?P<quote>\\?["'`])?"""
    r"""(?P<value>(?:[^\s"'`,;\\<]|<(?!/)){1,512}+)"""
)
# Curly quotes, and the scripts that are written with no spaces.
_WIDE = "«»\u2018-\u201f\u3000-\u9fff\uff00-\uffef"
_NEXT_WORDS = _lazily(
    rf"""s?["'`*:=]{{0,3}}(?:[{_WIDE}]{{1,24}}+[!-~]{{0,512}}+)?"""
    rf"(?:\s{{1,8}}\S{{1,512}}+){{0,{CONTEXT_WORDS}}}"
)
_WORD = _lazily(rf"""[^\s"'`,;(){_WIDE}]+""")
_OF_SOMETHING = _lazily(r"(?i) for \S{1,40}+(?: \S{1,40}+)? is $")
_NOT_THE_SECRET = _lazily(r"_(?:ID|NAME|FILE|PATH|URL|ARN|HASH|SHA\d*)$")
_INTRODUCTIONS = frozenset({"is", "was", "now", "basic", "bearer", "=", ":"})
_REFERENCE = _lazily(
    r"""[$<{\[(…]|%(?:[A-Za-z_]\w*+%|[(s{])|\.\.|[~.]/|/[A-Z]?[a-z0-9_.-]{1,16}(?:/|$)|[A-Za-z]:$"""
    r"""|env:|[\w+]{1,16}://|[\w.]++[(\[]"""
)
_PLACEHOLDER = _lazily(
    r"(?i)xxxxx|\*\*\*|…|\.\.\.|your[_-]|[_-]here$|change[_-]?me|placeholder|redacted|api[_-]?key[a-z_-]*$"
    r"|^(?:[a-z]+_)?(?:password|pass|pwd|secret)$"
)
_CODE_NAME = _lazily(
    r"[A-Z]++\d?(?:_[A-Z]*+\d?)++|[A-Za-z]++(?:[_.][A-Za-z_]++\d?)++|[a-z]++(?:[A-Z][a-z]{2,}+)++"
)
_HASH = _lazily(r"(?i)(?:sha\d++[:-].*|(?:0x|[a-z]{1,6}-)?[0-9a-f-]++)")
_HEX = _lazily(r"[0-9a-f]{32,}")
_UUID = _lazily(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SEPARATOR = _lazily(r"[-_./\\:]+")
_PATH = _lazily(r".*\.[a-z]{1,5}(?:[/:#?].*)?")
_KEY_FILE = _lazily(r"[\w./-]+\.(?:pem|key|p12|json|txt|env|ya?ml|toml)")
_RUN = _lazily(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|\d++")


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
    """A pattern holds the GIL while it searches, so a long file is read in windows that overlap."""
    for offset in range(0, max(1, len(text) - OVERLAP), WINDOW - OVERLAP):
        for start, end, kind in _find_in(text[offset : offset + WINDOW]):
            yield Finding(offset + start, offset + end, kind)


def _find_in(text: str) -> Iterator[Finding]:
    for shape in SHAPES:
        if any(cue in text for cue in shape.cues):
            for match in shape.pattern().finditer(text):
                if shape is PRIVATE_KEY or not _stands_in(match["secret"]):
                    yield Finding(*match.span("secret"), shape.kind)
    for name in _names(text):
        yield from _assigned(text, name)
        yield from _mentioned(text, name)
    yield from _named_a_key(text)


def _names(text: str) -> Iterator[re.Match[str]]:
    """As `finditer`, in steps between which other threads run: this pattern is by far the slowest."""
    at = 0
    while at < len(text):
        name = _CREDENTIAL().search(text, at, at + NAME_STEP + LONGEST_NAME)
        if name and name.start() < at + NAME_STEP:
            yield name
            at = name.end()
        else:
            at += NAME_STEP


def _assigned(text: str, name: re.Match[str]) -> Iterator[Finding]:
    """The value in `api_key=value`, `"password": "value"` and their like."""
    match = _ASSIGNMENT().match(text, name.end())
    if not match:
        return
    before = text[name.start() - 1 : name.start()]
    value = match["value"].rstrip(".)}")
    if before in ("?", "&"):
        if name[0].lower() in ("token", "pwd"):  # Links to shared files and to meetings carry these.
            return
        value = value.partition("&")[0]
    if len(value) < MIN_ASSIGNED_LENGTH or not value.isascii() or _stands_in(value):
        return
    if match["suffix"] and (_NOT_THE_SECRET().search(match["suffix"]) or not _is_random(value)):
        return
    # "Wifi password: sunshine42" is a note; the same after `db_password:` is configuration.
    is_code = match["sign"] != ":" or match["closed"] or before == "_" or (name["key"] and " " not in name[0])
    is_literal = is_code and _is_literal(value, quoted=bool(match["quote"]))
    if is_literal or (_is_random(value) and not _is_name(value)):
        yield Finding(match.start("value"), match.start("value") + len(value), "credential assignment")


def _mentioned(text: str, name: re.Match[str]) -> Iterator[Finding]:
    """Random strings among the few words after a credential's name."""
    following = _NEXT_WORDS().match(text, name.end())
    assert following, "every part of the pattern is optional"
    introduced = True  # In "the token is 3f2a…", hex is the token; in "token bug fixed in 3f2a…", a commit.
    for word in _WORD().finditer(text, following.start(), following.end()):
        value = word[0].rstrip(".!?:")
        is_named = introduced or _OF_SOMETHING().match(text, name.end(), word.start())
        is_other = (not is_named and _HASH().fullmatch(value)) or _PATH().fullmatch(value)
        if _is_random(value) and not (is_other or _stands_in(value) or _is_name(value)):
            yield Finding(word.start(), word.start() + len(value), "high-entropy credential")
        introduced = introduced and word[0].lower() in _INTRODUCTIONS


def _named_a_key(text: str) -> Iterator[Finding]:
    """The value in "my Mistral key is …" and `WEATHER_KEY=…`. Only in the second is hex more than an id."""
    for match in _ANY_KEY().finditer(text):
        value = match["value"]
        is_other = match["name"] != "KEY" and _HASH().fullmatch(value)
        if _is_random(value) and not (is_other or _stands_in(value) or _is_name(value)):
            yield Finding(*match.span("value"), "high-entropy credential")


def _is_name(value: str) -> bool:
    parts = _SEPARATOR().split(value)
    if len(parts) < MIN_NAME_PARTS or max(map(len, parts)) > MAX_PART_LENGTH or _UUID().fullmatch(value):
        return False
    return all(
        part.islower() or part.isupper() or len(_RUN().findall(part)) <= MAX_PART_RUNS for part in parts
    )


def _stands_in(value: str) -> bool:
    """Whether this is a placeholder or a reference, rather than the secret itself."""
    return bool(_REFERENCE().match(value) or _PLACEHOLDER().search(value[:SAMPLE_LENGTH]))


def _is_literal(value: str, *, quoted: bool) -> bool:
    if _KEY_FILE().fullmatch(value):
        return False
    if _CODE_NAME().fullmatch(value) and (value.isupper() or not quoted):
        return False
    return len(value) >= MIN_DIGITLESS_LENGTH or any(character.isdigit() for character in value)


def _is_random(value: str) -> bool:
    if len(value) < MIN_RANDOM_LENGTH or not value.isascii():
        return False
    value = value[:SAMPLE_LENGTH]
    runs = _RUN().findall(value)
    if not runs or (sum(map(len, runs)) / len(runs) > MAX_RANDOM_RUN and not _HEX().fullmatch(value)):
        return False
    if sum(map(str.isalpha, value)) < len(value) / 6:  # Dates, versions and telephone numbers.
        return False
    shares = (count / len(value) for count in Counter(value).values())
    return -sum(share * log2(share) for share in shares) >= MIN_RANDOM_BITS
