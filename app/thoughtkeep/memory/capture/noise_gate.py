"""The noise gate: what an agent writes to a repository's space must be worth reading later."""

import re

from thoughtkeep.core.errors import Invalid

MIN_LENGTH = 20
MIN_DUMP_LINES = 3
DUMP_SHARE = 0.7

_SELF_TALK = re.compile(
    r"(?i)(?:(?:ok(?:ay)?|now|next|first|alright|great|good|perfect|hmm+|so|wait)[\s,.!]++){0,3}"
    r"(?:let me\b|(?:let's|i(?:'ll|'m going to| will| am going to| need to| should)) "
    r"(?:now |first |just |also )?(?:remember|check|look|see|try|start|read|run|search|store|save|note|think"
    r"|investigate|examine|open|continue|proceed|fix|update|make a note|take a|move on|get started"
    r"|begin|verify|dig)\b|lass mich\b|ich (?:schaue|sehe) (?:mir|mal|nach)\b"
    r"|ich (?:werde|prüfe|schaue|lese|suche|starte) (?:jetzt|nun|zuerst|zunächst|mal|kurz)\b"
    r"|(?:jetzt|nun|zuerst|zunächst|als nächstes) (?:werde|prüfe|schaue|lese|suche|starte) ich\b)"
)
# A report is bare when it has no word but these: it says that something happened, and not what was learned.
_STATUS_WORDS = re.compile(
    r"(?i)(?:(?:all|the|a|and|is|are|was|were|has|have|been|now|still|again|i|it|with|without|no|in|as|to|of"
    r"|everything|unit|integration|tests?|suite|builds?|ci|lint(?:ing|er)?|checks?|tasks?|changes?|files?|code"
    r"|work(?:s|ed|ing)?|commands?|compilation|deploy(?:ed|ment)?|errors?|warnings?|issues?|nothing|found|made"
    r"|pass(?:es|ed|ing)?|fail(?:s|ed|ing|ures?)?|succe(?:eded|ss|ssful|ssfully)|complete[d]?|done|finished|green"
    r"|ok|okay|fine|good|looks?|ran|run|running|updated|saved|modified|created|fixed|committed|pushed|applied"
    r"|alles?|der|die|das|und|ist|sind|war(?:en)?|wurden?|jetzt|wieder|ohne|keine?|fehler|warnungen|änderungen"
    r"|datei(?:en)?|erfolgreich|bestanden|fehlgeschlagen|abgeschlossen|erledigt|fertig|grün|läuft|laufen|durch"
    r"|durchgelaufen|funktioniert|aktualisiert|gespeichert|behoben|gefunden|sekunden"
    r"|compile[ds]|cleanly|correctly|expected|skipped|seconds|\d++m?s?)\b|[\W_]++)++"
)
_OUTPUT_LINE = re.compile(
    r"""(?x)
    Traceback\ \( | File\ ".*",\ line\ \d | at\ \S.*:(?:line\ )?\d++\)?$              # stack traces
    | [-dl][-rwxst]{9} | total\ \d++$ | [\w.-]*+(?:/[\w.-]++)++$                     # listings
    | diff\ --git | index\ [0-9a-f]{7} | @@\ | (?:\+\+\+|---)\ \S | [+-](?!\ \S)     # diffs
    | \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d | \[?(?:DEBUG|INFO|WARN|ERROR)\b         # logs
    | npm\ (?:ERR|WARN) | [\w./\\-]++:\d++:                                          # npm, grep
    | \S++\ (?:PASSED|FAILED)\b | (?:PASS|FAIL)(?:ED)?\ | [=_]{5}                    # test runs
    """
)
_DATA = re.compile(
    r"""(?s)(?:\[\s*+)?\{\s*+"[^"]*+"\s*+:.*[}\]]|<(?:tool_|function_|system-|\?xml|!DOCTYPE).*"""
)


def refuse_noise(text: str) -> None:
    """Refuse self-talk, bare status reports, raw tool output and fragments, and say which it was."""
    if reason := _noise(text.strip().replace("’", "'")):
        raise Invalid(
            f"Not stored: {reason}. State what was learned, so that it makes sense in a later session.",
            code="low_signal",
        )


def _noise(text: str) -> str | None:
    if _SELF_TALK.match(text):
        return "this is self-talk about what you will do next"
    if _STATUS_WORDS.fullmatch(text):
        return "this is a bare status report"
    if len(text) < MIN_LENGTH:
        return f"this is too short, at under {MIN_LENGTH} characters"
    if _is_dump(text):
        return "this is raw tool output"
    return None


def _is_dump(text: str) -> bool:
    if _DATA.fullmatch(text) or text.startswith("Traceback (most recent call last)"):
        return True
    lines = [line.strip()[:200] for line in text.splitlines() if line.strip()]
    output = sum(bool(_OUTPUT_LINE.match(line)) for line in lines)
    return len(lines) >= MIN_DUMP_LINES and output >= DUMP_SHARE * len(lines)
