"""What a judge reads of a remark about code, in English or German."""

import math
import re
from itertools import pairwise

from thoughtkeep.language.wordlists import word_set

READ_CHARACTERS = 600

_TOKEN = re.compile(r"`[^`]*`|\w+(?:[./_-]\w+)+|\w+(?:'\w+)?|[?!:;,]")
_CODE = re.compile(r"[`./_]|[a-z][A-Z]")
# What is learned of one word of a family holds for the others, also for those that no example has.
_FAMILIES = {
    "ALWAYS": "always never ever every each whenever everywhere only forever immer nie niemals jede jeder "
    "jedem jeden jedes stets grundsätzlich nur generell",
    "HENCEFORTH": "future forward henceforth remember convention conventions rule policy default zukunft "
    "künftig merk merke sofort regel fyi btw note reference",
    "NOT": "not no don't dont doesn't never avoid without cannot can't nicht kein keine keinen nie ohne",
    "MUST": "must should shall needs need require requires required belong belongs muss müssen soll sollen "
    "braucht darf dürfen",
    "RATHER": "instead rather prefer prefers over favour favor stick statt anstatt lieber bevorzuge",
    "USE": "use uses using nimm nutze benutze verwende benutzen verwenden nutzen nehmen",
    "BECAUSE": "because since due caused cause causes reason culprit stems root turns turned otherwise "
    "workaround weil da ursache grund lag liegt sonst deshalb",
    "CHOSE": "chose chosen decided decision picked settled opted agreed went entschieden bleiben",
    "IF": "if when unless until once while before after wenn falls bevor vor nach",
    "FAULT": "failed fails failing failure crash crashed crashes broke broken bug error errors problem issue "
    "hang hung leak flaky died timeout wrong deadlock race stalls fehler fehl absturz kaputt brach",
    "WELL": "pass passed passes passing green success successfully succeeded done finished complete "
    "completed works worked working ready clean cleanly fine good resolved verified erfolgreich "
    "erledigt fertig grün funktioniert geklappt behoben",
    "NOW": "now yet still again today just currently next jetzt nun noch wieder heute gerade mal kurz",
    "THIS": "this that these those it that's it's das dies diese diesen es",
    "I": "i i'm i've i'll i'd me my ich mir mich",
    "WE": "we we're we've our wir uns unser unsere",
    "ASK": "why what how can could would where which is are does do warum wie was kannst wo",
    "DO": "fix add create implement refactor rename remove delete update write make change move show explain "
    "check look investigate review convert replace build set generate upgrade revert undo extract port drop "
    "document wire split debug find help try open install deploy migrate clean behebe füge schreib mach bau "
    "schau ändere erstelle benenne zeig",
    "POLITE": "thanks thank sorry apologies apologize great perfect ok okay sure yes danke super gerne ja",
}
_FAMILY_WORDS = {name: word_set(words) for name, words in _FAMILIES.items()}
_OPENERS = word_set("please pls also and but so oh hey actually bitte und aber ,")


def features(text: str) -> dict[str, float]:
    """Its words, their families, pairs of neighbours, how it opens and how long it is."""
    tokens = _TOKEN.findall(text[:READ_CHARACTERS].replace("’", "'"))
    words = ["CODE" if _CODE.search(each) else "0" if each[0].isdigit() else each.lower() for each in tokens]
    while words and words[0] in _OPENERS:
        del words[0]
    families = [_families(word) for word in words]
    shapes = ["^", *(each[0] if each else word for word, each in zip(words, families, strict=True)), "$"]
    wording = {*words, *map(" ".join, pairwise(["^", *words])), *map(" ".join, pairwise(shapes))}
    broad = {name for each in families for name in each} | {"BIAS", f"LENGTH {len(words).bit_length()}"}
    broad |= {f"OPENS {name}" for each in families[:1] for name in each}
    # A long text must not outvote its own opening.
    share = min(1, math.sqrt(30 / max(1, len(wording))))
    return dict.fromkeys(wording, 0.7 * share) | dict.fromkeys(broad, 1.0)


def _families(word: str) -> list[str]:
    named = [name for name, words in _FAMILY_WORDS.items() if word in words]
    return named + [f"-{ending}" for ending in ("ed", "ing") if len(word) > 4 and word.endswith(ending)]
