"""The part of a message in a coding conversation that its sender wrote, without what they pasted."""

import re

from thoughtkeep.language.wordlists import word_set

# An agent wraps what it adds to a prompt in tags such as <system-reminder> or <skill>. One may follow another
# on its line, as a command's <bash-stderr> does its <bash-stdout>.
_WRAPPED = re.compile(
    r"(?ms)(?:^[ \t]*|(?<=>))<([a-z]+[_-][\w-]+|[A-Z]{4,}|[a-z]+(?=>\n))\b[^>\n]{0,500}>.*?(?:</\1>|\Z)"
)
_FENCED = re.compile(r"(?ms)^[ \t]*(```|~~~|\"\"\").*?(?:\1|\Z)")
_ASSENT = word_set(
    "yes yeah yep no nope ok okay sure please pls thanks thank you go on ahead continue do it that this "
    "try again still same looks good great fine and now the fix ja nein bitte danke weiter mach das noch gut"
)
_ATTACHED = "--- Content from referenced files ---"
# Codex's extension for editors puts the open files and the selection before this.
_REQUEST = "## My request for Codex:"
_LESSON = re.compile(r"(?im)^(?:[-*•] |\d[.)] )?`?(?:Lesson|Lektion)(?: learned| \d)?:`? *(\S.*)$")
_NOT_PROSE = re.compile(
    r"""(?x)
    [>|$#] | (?:\ {4}|\t)\s*+(?![-*]\ )     # quotes, tables, commands, headings, indented code
    | .*[{};]\s*$ | \s*(?://|/\*|<\w)       # code
    | \[?\d{4}-\d\d-\d\d | \[?(?:DEBUG|INFO|WARN(?:ING)?|ERROR|FAIL(?:ED)?|E\ )\b | npm\ (?:ERR|WARN)
    | [\w.]*(?:Error|Exception|Warning): | (?:error|warning|hint|note|fatal)(?:\[\w+\])?: | [\w./\\-]++:\d++:
    """
)


def is_a_request(prompt: str) -> bool:
    """Whether it says something of the work, unlike "yes, go on"."""
    words = re.findall(r"[\w']+", prompt[:300].lower())
    return sum(word not in _ASSENT for word in words) >= 2


def own_words(text: str) -> str:
    """Without code, quotes, logs, and what the agent's program added. Paragraphs stay apart."""
    text = text.replace("\r\n", "\n").partition(_ATTACHED)[0].rpartition(_REQUEST)[2]
    text = _FENCED.sub("", _WRAPPED.sub("", text))
    return "\n".join("" if _NOT_PROSE.match(line) else line for line in text.split("\n")).strip()


def offered_lessons(answer: str) -> list[str]:
    """What an agent's `Lesson:` lines say, whether they are listed, bold or written as code."""
    lines = map(str.strip, _LESSON.findall(answer.replace("**", "")))
    return [each.removesuffix("`") if each.count("`") % 2 else each for each in lines]


def without_lessons(answer: str) -> str:
    return _LESSON.sub("", answer.replace("**", ""))
