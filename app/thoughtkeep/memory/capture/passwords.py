"""Masks made-up passwords. The gate allows one in a note, but nobody asks to keep a conversation's.

Such a password looks like any word, so it is found by its place. What stands there is masked, unless it is
known to be talk of passwords, or says where one is kept. Every repetition is bounded, so the time is linear.
"""

import re
from collections.abc import Iterator

from thoughtkeep.language.credentials import HEDGES, STATES, TALK, UNITS, WAYS_IN

MOST_WORDS = 8
# How far before a name "change" may stand, for its "to" to bring a value.
VERB_REACH = 60

Span = tuple[int, int]

# These stay strings, which `re` compiles when they are first used: a hook has no time to compile them all.
_CUES = ("pass", "pw", "kennwort", "pin", "token", "secret", "key")
_PASSES = ("first", "second", "third", "last", "final", "each", "every", "one", "forward", "backward")
_NO_RUN = "".join(f"(?<!{each} )" for each in _PASSES)
_PASSWORD = (
    r"pass(?:word|wd|phrase|code|wort)|kennwort|(?<![a-z])pwd?|(?-i:\bPIN)"
    rf"|(?:_|\b(?:db|admin|root|ssh|wifi) )pass|\b{_NO_RUN}pass(?= is )|\bpass(?= ?=)"
)
# These are more often a part of a program, and their values are seldom words.
_TOKEN = r"token|secret|(?:api|access|secret|master|signing|encryption|licen[sc]e|wi-?fi)[ _-]?key"
_NAME = (
    rf"""(?i)(?:(?P<password>{_PASSWORD})(?P<plural>s)?|(?:{_TOKEN})(?!['’]s))(?!\w)(?:["'`](?!s )|\*\*)?"""
)
_WHOSE = (
    r"(?: \([^()\n]{1,40}\))?(?: (?:here|there|hier|dafür))?"
    r"(?: (?:for|of|on|to|in|at|i|we|you|that|für|von|vom|zum|zur|des|der|im)"
    r"(?: (?!(?:and|but|if|when|because|so|und|aber|wenn|weil) )[^\s:=]{0,60}[^\s:=.,;!?]){1,6}?)??"
)
_IS = (
    r"(?:['’]s| (?:is|are|was|were|remains|stays|reads|equals|becomes|ist|sind|war|lautete?|heißt|bleibt"
    r"|(?:should|will|would|must|might|can|has to|needs to) be))\b"
    r"(?: (?:called|spelled|the (?:word|string))\b)?"
)
_SIGN = r"\**[ \t]{0,8}(?:[:=→]|[-=]>|[-–—](?= ))\**"
_GAP = r"[ \t]{0,8}(?:\r?\n[ \t]{0,8}){0,2}"
_ASSIGNED = r"[ \t]?=(?![=>])[ \t]?"
_STATED = rf"(?i){_WHOSE}(?:{_IS}(?:{_SIGN}{_GAP}|,? )|{_SIGN}{_GAP})"
_SETS = r"(?i)\b(?:(?:re)?set|chang|updat|default|switch|rotat|setz|änder|gesetzt|geändert)"
_SET_TO = r"(?i)(?: [^\s]{0,60}[^\s.;!?]){0,7}? (?:to|from|auf|zu|von):? (?!(?:the|den|dem|der)\b)"
_AND_TO = r"(?i) (?:to|auf|zu) "
_PAIRED = r"(?i) (?:and|und|or|oder|/) |, not "
# "I reset the password. It's …", "The password is the usual one: …"
_LATER = (
    r"(?i)[^\n]{0,80}?(?:\b(?:it['’]s|it is|which is|the new one is|namely|es ist|es lautet|nämlich) "
    r"|(?:: | [-–—] |\? | \()(?=\S{1,200}+[ \t]{0,8}(?:\n|\Z)|\S{1,200}[.)](?!\S)))"
)
# Whatever leads up to it, what is quoted or mixes letters and digits is no talk.
_TELLING = (
    r"(?i)(?:(?![.!?] )[^\n]){0,100}?\b(?:is|was|to|now|ist|auf|lautet):? "
    r"""(?=["'“„]|(?=\S{0,60}\d)(?=\S{0,60}[a-z])\S{6})"""
)
_BEFORE_NAME = (
    r"(?i)(?<!\S)(?!password )(?=\S{1,200}+ (?:is|as|ist|als) (?:(?:the|my|our|your|its|das|mein|unser) )?"
    rf"(?:[\w-]{{1,30}} ){{0,2}}?(?:{_PASSWORD})(?:[.,;!]|$| (?:for|of|on|to|and|für|und|ein)\b))"
)
_LOGIN = (
    r"\b(?:log(?:ged|ging)?[ -]?(?:in|on)(?:to)?|sign(?:ed)?[ -]?in|credentials?|creds|user(?:name)?|account"
    r"|auth(?:enticate)?|password|zugang(?:sdaten)?|anmeld\w{2,8}|melde|einloggen|logge|benutzer(?:name)?)\b"
)
_LOGIN_CUE = (
    r"(?:log|sign)\w{0,4}[ -]?[io]n|cred|user|account|auth|passw|zugang|meld|logge|benutzer|admin|root"
)
_USER = r"""["'`]?(?P<user>[\w.@+-]{1,64}+)["'`]?"""
_PAIRS = (
    rf"(?i){_LOGIN}(?::? |(?: \S{{1,60}}+){{0,5}}?"
    r"(?: (?:with|as|using|use|is|are|mit|als|ist|sind|lauten)|:) "
    rf"|(?: \S{{1,60}}){{1,5}}?: ){_USER}(?: / |/|:| : )(?![\w.-]{{0,60}}/|\d{{1,5}}\b)",
    rf"(?i){_LOGIN}(?: \S{{1,60}}+){{0,4}}? (?:as|als) {_USER} (?:with|using|mit) (?!pass|pw|kennwort)",
    rf"(?i)\b(?:credentials|creds|zugangsdaten)(?: \S{{1,60}}+){{0,4}}? "
    rf"(?:are|sind|lauten) {_USER} (?:and|und) ",
    rf"(?i)\b(?:user(?:name)?|benutzer(?:name)?):? {_USER},?(?: and| und)? pass:? ",
    r"(?i)\b(?P<user>admin|administrator|root) / ",
)
_OPTION = (
    r"\s(?:-u|--user)[ =]?[^\s:]{1,100}+:(?!\d++\s)|\b(?:mysql|mariadb)[^\n]{0,200}? -p(?!\s)"
    r"|\b(?:sshpass|(?:docker|podman|az|oc) login|mongosh)[^\n]{0,200}? -p ?|\bredis-cli[^\n]{0,200}? -a "
    r"|--(?:pass|token|secret|api-key) (?!-)|(?i:\bidentified by (?=['\"]))"
    r"|PASSWORD(?:_[A-Z]{1,30}){1,4}=(?!\d+\b|(?i:true|false)\b)"
)
_QUOTED = r"""(?:\*\*|["'`“„‘«»])(?P<value>[^\s"'`][^\n]{0,199}?)(?:\*\*|["'`”“’»«])(?!\w)"""
_WORD = r"""["'`]?(?P<value>[^\s"`]{0,199}[^\s"'`.,;:)?])"""
_PLACE = (
    r"\[redacted\].*|\$(?:[A-Z_]+\d?|[{(].*)|<.*>|\{.*|%\w+%|[*x.…]{3,}|…|[-–—/&|+#]|--[a-z-]+|[A-Z]+(?:_[A-Z]+\d?)+"
    r"|(?:~|\.{1,2})?/[\w.-]+/.*|[~.]/.*|\.env\S*|\w+://.*|[a-z_.]+[(\[](?!\d{2}).*|(?:self|settings|config|process|env)\.\S+"
    r"|[\w./-]+\.(?:pem|key|json|txt|env|ya?ml|toml|md|py|[jt]sx?)"
)
# An unlisted participle is talk too, where what follows leaves no doubt: "… is provisioned by Terraform".
_PASSIVE = r"(?i)[a-z-]{3,30}ed (?:by|via|through|into|using|every|before|whenever|(?!only)[a-z]{3,20}ly)\b"


def mask_passwords(text: str) -> str:
    """Replace what may be the value of a password, a PIN or a token with a marker."""
    even = re.sub(r"(?<=\S)[ \t]++(?=\S)", " ", text)
    pieces, position = list[str](), 0
    for start, end in sorted([*_named(even), *_of_logins(even), *_of_options(even)]):
        if start >= position:
            pieces += even[position:start], "[redacted]"
        position = max(position, end)
    return "".join(pieces) + even[position:] if pieces else text


def _named(text: str) -> Iterator[Span]:
    if not any(map(text.lower().__contains__, _CUES)):
        return
    has_password = False
    for name in re.finditer(_NAME, text):
        if link := _at(_ASSIGNED, text, name.end()):
            yield from _literal(text, link.end())
        elif name["password"]:
            has_password = True
            yield from _of_password(text, name)
        elif link := _at(_STATED, text, name.end()) or _set_to(text, name):
            spans = _value(text, link.end())
            yield from (each for each in spans if not re.match(r"[a-z-]{3,}ed\b", text[slice(*each)]))
    if has_password:
        for start in re.finditer(_BEFORE_NAME, text, re.MULTILINE):
            yield from _value(text, start.end(), most=1)


def _of_password(text: str, name: re.Match[str]) -> Iterator[Span]:
    stated = _at(_STATED, text, name.end())
    for link in filter(None, (stated, _set_to(text, name))):
        for span in _value(text, link.end()):
            yield span
            # "From … to …", and "the user and password are … and …".
            several = name["plural"] or re.search(r"(?i)\b(?:are|sind)\b|: ?$", link[0])
            if more := _at(_AND_TO, text, span[1]) or (several and _at(_PAIRED, text, span[1])):
                yield from _value(text, more.end(), most=1)
    if name["plural"]:
        return
    if not stated and text.startswith(" ", name.end()):
        yield from _value(text, name.end() + 1, most=1)
    for later in filter(None, (_at(pattern, text, name.end()) for pattern in (_LATER, _TELLING))):
        yield from _value(text, later.end(), most=1)


def _set_to(text: str, name: re.Match[str]) -> re.Match[str] | None:
    link = _at(_SET_TO, text, name.end())
    sets = link and re.compile(_SETS).search(text, max(0, name.start() - VERB_REACH), link.end() + VERB_REACH)
    return link if sets else None


def _of_logins(text: str) -> Iterator[Span]:
    """The second of "admin / …"."""
    if not re.search(_LOGIN_CUE, text.lower()):
        return
    for pattern in _PAIRS:
        for pair in re.finditer(pattern, text):
            if pair["user"].lower() not in TALK:
                spans = _value(text, pair.end(), most=1)
                yield from (each for each in spans if not _is_a_way_in(pair["user"], text[slice(*each)]))


def _is_a_way_in(user: str, value: str) -> bool:
    return value.lower() in WAYS_IN and (user.lower() in WAYS_IN or not value.lower().startswith("pass"))


def _of_options(text: str) -> Iterator[Span]:
    for option in re.finditer(_OPTION, text) if re.search("(?i)-|identified|password_", text) else ():
        yield from _literal(text, option.end())


def _literal(text: str, start: int) -> Iterator[Span]:
    """What stands here, whichever word it is, unless it says where the value is kept."""
    found = _at(_QUOTED, text, start) or _at(_WORD, text, start)
    if found and not re.fullmatch(_PLACE, found["value"]):
        yield found.span("value")


def _value(text: str, start: int, most: int = MOST_WORDS) -> Iterator[Span]:
    """What stands here, up to the next word of talk."""
    words = list(_words(text, start))
    while words and words[0]["value"].lower() in HEDGES:
        start = words.pop(0).end() + 1
    if _at(_QUOTED, text, start):
        yield from _literal(text, start)
        return
    plain = [each["value"].lower() for each in words]
    if not words or _at(_PASSIVE, text, start) or UNITS.intersection(plain[1:2]):
        return
    length = next(
        (n for n, each in enumerate(words) if plain[n] in TALK or re.fullmatch(_PLACE, each["value"])),
        len(words),
    )
    while length and plain[length - 1] in STATES | HEDGES:
        length -= 1
    if length and not (most == 1 and plain[0] in STATES):
        yield words[0].start("value"), words[min(length, most) - 1].end()


def _words(text: str, start: int) -> Iterator[re.Match[str]]:
    """The next few, as far as nothing but a space parts them."""
    for _ in range(2 * MOST_WORDS):
        if not (word := _at(_WORD, text, start)):
            return
        yield word
        if not text.startswith(" ", word.end()):
            return
        start = word.end() + 1


def _at(pattern: str, text: str, start: int) -> re.Match[str] | None:
    return re.compile(pattern).match(text, start)
