"""The words of English, as data. The modules that read each table say what it is for."""

import re

from thoughtkeep.language.wordlists import numbered, word_set

MONTHS = numbered(
    "january/jan/janurary february/feb/febuary/feburary march/mar april/apr may june/jun july/jul "
    "august/aug september/sep/sept october/oct november/nov december/dec",
    1,
)
WEEKDAYS = numbered(
    "monday/mon tuesday/tue/tues/tuseday/teusday "
    "wednesday/wed/weds/wensday/wendsday/wednsday/wedensday/wendesday "
    "thursday/thu/thur/thurs/thrusday/thurday/thusday friday/fri/firday/fridy "
    "saturday/sat/saterday/satuday sunday/sun"
)
HOURS = numbered("one two three four five six seven eight nine ten eleven twelve", 1)
ORDINALS = numbered("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", 1)
MINUTES = {
    "five": 5,
    "ten": 10,
    "quarter": 15,
    "fifteen": 15,
    "twenty": 20,
    "twenty-five": 25,
    "thirty": 30,
} | {"forty": 40, "forty-five": 45, "forty five": 45, "fifty": 50}
NUMBERS = HOURS | {
    "a": 1,
    "an": 1,
    "fourteen": 14,
    "fifteen": 15,
    "twenty": 20,
    "thirty": 30,
    "sixty": 60,
    "ninety": 90,
}
VAGUE_NUMBERS = {"a couple of": 2, "a couple": 2, "couple of": 2, "a few": 3, "few": 3, "several": 4}
UNITS = {
    "minute": "minutes?|mins?",
    "hour": "hours?|hrs?",
    "day": "days?",
    "weekend": "weekends?",
    "week": "weeks?|wks?",
    "month": "months?",
    "quarter": "quarters?",
    "year": "years?|yrs?",
}
NEAR_DAYS = (
    numbered("yesterday today/tonight/tonite/eod tomorrow/tmrw/tmr/tmw/tmrrw/tomo/2moro", -1)
    | numbered("tomorow/tommorow/tommorrow/tomorrw/tomrrow/tomorrows", 1)
    | {"day before yesterday": -2, "day after tomorrow": 2, "last night": -1, "end of day": 0}
    | {f"this {part}": 0 for part in ("morning", "afternoon", "evening")}
)
STEPS = {-1: "last|(?:this )?past", 0: "this", 1: "next|(?:this )?coming"}
THIRDS = {0: "early|earlier|(?:start|beginning) of", 1: "mid|middle of", 2: "late|end of|end"}
SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas": (12, 25),
    "xmas": (12, 25),
    "new years eve": (12, 31),
    "new year's eve": (12, 31),
    "new year's day": (1, 1),
    "halloween": (10, 31),
    "valentine's day": (2, 14),
}
TENSES = re.compile(
    r"\b(?:(?P<future>will|shall|won't|(?<=['’])ll|gonna|going to|needs?|must|should|ha(?:ve|s) to|is|are"
    r"|(?<=i['’])m|wants?|due|deadline|remind|upcoming|coming|plan(?:s|ned|ning)?|booked|(?:re)?scheduled"
    r"|(?<=he['’])s(?= [a-z]+ing\b)|(?<=['’])re|(?<=i )am"
    r"|starts?|begins?|ends|opens|expires|arrives|leaves|^get"
    r"|(?:moved|pushed)(?= to \d)"
    r"|promised|invited|postponed|expected|supposed|confirmed|reserved|closed|(?<=ed )to(?= [a-z]+ ))"
    r"|(?P<past>was|were|wasn['’]?t|had|did|didn['’]?t|went|met|saw|came|got|took|made|gave|ran|ate|spoke"
    r"|told|said|bought|sold|sent|left|paid|found|lost|won|broke|wrote|flew|drove|spent|felt|began|slept"
    r"|fell|swam|rode|sang|taught|caught|brought|built|heard|forgot|woke|threw|became|born|been|since"
    r"|(?<!the )(?<!\ba )(?<!my )(?<!be )(?<!being )"
    r"(?<!getting )(?<!gets )(?<!is )(?<!are )(?!named )[a-z]{2,}[a-df-z]ed|died|used))\b",
    re.IGNORECASE,
)
DATE_LEADS = "on|by|until|till|due|before|after|since|from|for|in|at|over"
FROM_NOW = (
    r"(?:(?P<ahead>in) (?:about )?|(?=[\w .]{{3,20}} ago))"
    r"(?:(?P<half>half an)|(?P<exact>\d\.\d)|{count})"
    r" ?(?P<unit>minutes?|mins?|hours?|hrs?|(?<=\d)h)(?: ago)?"
)
DATE_TELLTALES = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|tmrw|tonight|days|week"
    r"|month|hours"
    r"|january|february|march|may|june|july|october|december|\d\d? ?pm)\b",
    re.I,
)
# "Weekly" is a routine in "we meet weekly on Tuesday", and none in "send the weekly report on Tuesday".
_ALONE = r"(?= ?(?:[^\w ]|$)| (?:at|on|from|starting|until|\d|(?:mon|tues|wednes|thurs|fri|satur|sun)day))"
ROUTINES = [
    r"(?:{each} |the )?{nth} {days} (?:of|in) (?:{each}) (?P<unit>month)",
    r"{each} {nth} {days} (?:of|in) (?:the|a) (?P<unit>month)",
    r"(?:{each} (?P<unit>month)|(?P<adverb>monthly)),? on the {nth} {days}",
    r"(?:the )?(?:{nth}|(?P<end>end))(?: day)? of {each} (?:{other} )?(?P<unit>month)",
    r"{each} {nth}(?: day)? of the (?P<unit>month)",
    r"(?:{each} (?:{other} )?(?P<unit>month)|(?P<adverb>monthly)),? (?:on|by) the {nth}(?: day)?(?! of)",
    r"(?:on|by) the {nth},? (?:{each} (?P<unit>month)|(?P<adverb>monthly))",
    r"(?:{each} (?:{other} |{count} )?(?P<unit>weeks?)|{weekly}),? on {days}",
    r"{days},? (?:{each} (?:{other} |{count} )?(?P<unit>weeks?)|{weekly})" + _ALONE,
    r"(?:{each} (?:{other} )?|(?P<other2>alternate) ){days}",
    r"(?:{each} (?:week|work|working |business )day|(?:on )?weekdays)(?P<working>)",
    r"(?:{each} weekend)(?P<weekend>)",
    r"(?<!hate )(?<!love )(?<!like )(?<!dread )(?<!closed on )(?<!closed )(?=[a-z]+days\b){days}",
    r"(?=mon(?:day)? ?(?:-|–|to) ?fri){days}(?=,? (?:at )?\d\d?(?::| ?[ap]m)(?!.*\bweek\b))",
    r"{each}(?= \d\d?(?:st|nd|rd|th)? (?:of )?{month}| {month} \d)(?P<yearly>)",
    r"{each} (?=\d){nth}(?! (?:{month}|of|time|day|week|month|year))(?P<monthly>)",
    r"{each} (?:{other} |{count} )?(?P<unit>(?:day|week|fortnight|month|quarter|year)s?"
    r"|morning|evening|night)",
    r"(?P<adverb>everyday|daily|nightly|(?:bi-?)?weekly|fortnightly|monthly|quarterly|yearly|annually)"
    + _ALONE,
]
ASKING = """anything something everything happen happened happening going done got get note notes noted
        write wrote written say said think thinking thoughts work working plan plans planned schedule
        due deadlines show list tell since till summary summarise summarize recap review overview capture
        captured save saved store stored add added record recorded log logged jot jotted remember memory
        memories entry entries new latest recent stuff things mention mentioned talk talked told give find
        please mind events agenda calendar whats went within past last"""
FILLER = (
    r"u+m+|u+h+m*|erm|hm+|you know(?=,)|i mean(?=,)|like(?=,)|(?:ok|okay) so|so yeah|basically|literally"
    r"|honestly|actually|anyway",
    r"i think(?: that)?|i guess|kinda|sorta|just|really|very|quite|simply|totally|please|of course"
    r"|by the way|btw|a|an|the",
    r"am|is|are|was|were|be|been|being|that|which|there|some|also|so|then|and|of|it",
)
TELLTALES = word_set(
    "the and is are to of for with on at it my that this have has not you we i from about "
    "need should "
    "tomorrow yesterday today next last"
)

# How people speak to an assistant, for `telling`.
LEAD_INS = r"hi|hey|hello|oh|ok|okay|so|well|and|but|also|btw|fyi|by the way|actually|no|yes|thanks|please"
REMEMBER = r"(?:remember|keep in mind|don'?t forget)(?: that|:)|remember(?= (?:i|my|we|our)\b)"
OF_ONESELF = (
    r"(?:(?:since|as of|last|next|from|these days|nowadays|in \d{4})\b[^,]{0,30},? ?)?(?:i|im|my|we|our)\b"
    r"|(?!(?:it|that|there|here|let|what|who|where|how|when|he|she|today)'s)\w+'s \w+ (?:is|are)\b"
)
STANDING_ORDER = r"always|never|from now on|in future|going forward|call me"
OF_THE_MOMENT = (
    r"^(?:i|we)(?:'m|'d|'ve|'re| am| are| would| have| was|m)? (?:just |really |also |still )?"
    r"(?:need|want|think|thought|guess|mean|meant|said|asked|see|wonder\w*|agree|tried|trying|looking"
    r"|getting(?! (?:married|divorced|engaged))|no (?:idea|clue)"
    r"|(?:a bit |a little |so |very |kind of )?(?:bored|tired|hungry|curious|lost|done|back|here)(?=\W*$)"
    r"|(?:don'?t|do not) (?:know|understand|get|think|see)|not sure|sorry|confused|stuck"
    r"|an? question)\b"
    r"|^(?:i|we)(?:'d| would) (?:like|love)\b|^my (?:question|code|bad|point)\b"
    r"|\b(?:today|tonight|right now|this morning|above|below|following)\b|\b(?:this|that|these|it|one)\W*$"
)
ASKS = r"what|what's|which|how|where|when|why|can|could|would|should|do|does|is|are|any|give|suggest|help"
BACK_REFERENCES = r"he|she|they|his|her|their"
