"""Date phrases, read on Wednesday 24 May 2023 at 10:00."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thoughtkeep.language.dates import asked_periods, find_dates, has_time_phrase, question_dates

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2023, 5, 24, 10, tzinfo=BERLIN)


def shown(phrases):
    def short(moment):
        return f"{moment:%Y-%m-%d %H:%M}".removeprefix("2023-").removesuffix(" 00:00")

    return "; ".join(f"{short(each.start)}..{short(each.end)} {each.precision}" for each in phrases)


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("en", "Dentist yesterday", "05-23..05-24 day"),
        ("en", "Met Tom on Friday", "05-19..05-20 day"),
        ("en", "Meet Tom on Friday", "05-26..05-27 day"),
        ("en", "Booked the vet for Friday", "05-26..05-27 day"),
        ("en", "Send the signed form on Friday", "05-26..05-27 day"),
        ("en", "call mum on Sunday at 5", "05-28 17:00..05-28 18:00 exact"),
        ("en", "Friday, June 2, 11-1pm", "06-02 11:00..06-02 13:00 exact"),
        ("en", "Tuesday next week", "05-30..05-31 day"),
        ("en", "Trip June 3-7", "06-03..06-08 day"),
        ("en", "from 28 December to 2 January", "12-28..2024-01-03 day"),
        ("en", "Moved it from Monday to Friday", "05-22..05-23 day; 05-26..05-27 day"),
        ("en", "deploy at 2023-06-01T14:30", "06-01 14:30..06-01 15:30 exact"),
        ("en", "rent is due by the 15th", "06-15..06-16 day"),
        ("en", "leave in 2 hours", "05-24 12:00..05-24 13:00 exact"),
        ("en", "We moved here last summer", "2022-06-01..2022-09-01 fuzzy"),
        ("en", "party on 29 February", "2024-02-29..2024-03-01 day"),
        ("en", "She's leaving in August to join a firm called Fern", "08-01..09-01 month"),
        ("en", "Out on 24 July, back on the 31st", "07-24..07-25 day; 07-31..08-01 day"),
        ("en", "Out on 24 July, back on the 2nd", "07-24..07-25 day; 08-02..08-03 day"),
        ("en", "on call Mon-Wed next week", "05-29..06-01 day"),
        ("en", "away next week Tuesday to Thursday", "05-30..06-02 day"),
        ("en", "he can come Sat between 8 and 12", "05-27 08:00..05-27 12:00 exact"),
        ("en", "workshop on Friday from 9 to 5", "05-26 09:00..05-26 17:00 exact"),
        ("en", "delivery tomorrow between 2 and 4pm", "05-25 14:00..05-25 16:00 exact"),
        ("en", "on Friday we grow from 9 to 15 people", "05-26..05-27 day"),
        ("de", "Lieferung morgen zwischen 8 und 12 Uhr", "05-25 08:00..05-25 12:00 exact"),
        ("de", "Urlaub nächste Woche Mo-Mi", "05-29..06-01 day"),
        ("en", "They are getting married on 4 December", "12-04..12-05 day"),
        ("en", "school meeting 13/6 at 3:15", "06-13 15:15..06-13 16:15 exact"),
        ("en", "she leaves the 30th.", "05-30..05-31 day"),
        ("en", "Started here three years ago today", "2020-05-24..2020-05-25 day"),
        ("en", "Ich muss morgen noch zum Arzt", "05-25..05-26 day"),
        ("de", "Zahnarzt morgen um halb drei", "05-25 14:30..05-25 15:30 exact"),
        ("de", "heute Morgen war ich laufen", "05-24..05-25 day"),
        ("de", "am 3.6. um 15 Uhr", "06-03 15:00..06-03 16:00 exact"),
        ("de", "vom 3. bis 7. Juli", "07-03..07-08 day"),
        ("de", "Am Montag habe ich Tom getroffen", "05-22..05-23 day"),
        ("de", "Freitagabend um 8", "05-26 20:00..05-26 21:00 exact"),
        ("de", "Abgabe in KW 23", "06-05..06-12 week"),
        ("fr", "rendez-vous le 12 mars 2024", "2024-03-12..2024-03-13 day"),
    ],
)
def test_a_phrase_in_a_note_is_resolved(language, text, wanted):
    assert shown(find_dates(text, NOW, BERLIN, language)) == wanted


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "We may upgrade to 3.11.2 now"),
        ("en", "these 5 may fail"),
        ("en", "I work 9-5 on the 3rd floor"),
        ("en", "sat in the sun with April"),
        ("en", "add 1/2 cup, in 2048 bytes"),
        ("en", "see https://example.org/2023/05/01/post and logs/2023-05-01.txt"),
        ("en", "built it in three days"),
        ("en", "on 31 February 2023"),
        ("de", "Guten Morgen! Version 2.3.1 ist da."),
    ],
)
def test_a_lookalike_is_no_date(language, text):
    assert find_dates(text, NOW, BERLIN, language) == []


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("what was I doing last Tuesday", "05-23..05-24 day"),
        ("in May 2023", "05-01..06-01 month"),
        ("what is due next week", "05-29..06-05 week"),
        ("notes from Friday", "05-19..05-20 day"),
        ("what is on Friday", "05-26..05-27 day"),
        ("where did I go two weeks ago", "05-07..05-14 fuzzy"),
        ("what's on Friday", "05-26..05-27 day"),
        ("what do I have on Monday", "05-29..05-30 day"),
        ("what do I have from Monday", "05-22..05-23 day"),
        ("what did I do between 15 and 20 May", "05-15..05-21 day"),
        ("what did I do between May 15 and 20?", "05-15..05-21 day"),
        ("what did I do the week before last", "05-08..05-15 week"),
    ],
)
def test_a_question_looks_back_unless_it_says_otherwise(question, wanted):
    assert shown(question_dates(question, NOW, BERLIN, "en")) == wanted
    assert has_time_phrase(question, "en")


@pytest.mark.parametrize(
    ("language", "question", "wanted", "alone"),
    [
        ("en", "what happened last weekend", "2023-05-20 00..2023-05-22 00", True),
        ("en", "what did I do since Monday", "2023-05-22 00..2023-05-24 10", True),
        ("en", "what did I spend since March", "2023-03-01 00..2023-05-24 10", False),
        ("en", "what happened after 20 May", "2023-05-21 00..2023-05-24 10", True),
        ("en", "what did I do before March", "1900-01-01 00..2023-03-01 00", True),
        ("en", "what is due before July", "2023-05-24 00..2023-07-01 00", True),
        ("en", "what's due by Friday?", "2023-05-24 00..2023-05-27 00", True),
        ("en", "where was the trip before 3 May", "2023-05-03 00..2023-05-04 00", False),
        ("en", "what have I been up to recently", "2023-05-10 10..2023-05-24 10", True),
        ("en", "what's coming up", "2023-05-24 10..2023-07-23 10", True),
        ("en", "which book did I read recently", "", False),
        ("de", "was habe ich seit Montag gemacht", "2023-05-22 00..2023-05-24 10", True),
        ("de", "was steht demnächst an", "2023-05-24 10..2023-07-23 10", True),
    ],
)
def test_a_question_may_leave_its_period_open(language, question, wanted, alone):
    periods, share, *_ = asked_periods(question, NOW, BERLIN, language)
    assert "".join(f"{start:%Y-%m-%d %H}..{end:%Y-%m-%d %H}" for start, end in periods) == wanted
    assert (share == 1) == alone


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("what's on this week", "ahead alone"),
        ("wats on today", "ahead alone"),
        ("what do i hav tmrw", "ahead alone"),
        ("any appointments this week?", "ahead alone"),
        ("what's on my calendar on Friday", "ahead alone"),
        ("am I free on Friday", "ahead alone"),
        ("what's coming up", "ahead alone"),
        ("what do I have with Priya this week", "ahead"),
        ("was steht nächste Woche an", "ahead alone"),
        ("was steht am Freitag an?", "ahead alone"),
        ("was hab ich heute", "ahead alone"),
        ("was habe ich am Wochenende vor", "ahead alone"),
        ("welche Termine habe ich diese Woche", "ahead alone"),
        ("what do I need to do", "tasks alone"),
        ("wat do i still have to do?", "tasks alone"),
        ("what's left to do", "tasks alone"),
        ("what needs to be done", "tasks alone"),
        ("my todos", "tasks alone"),
        ("what's on my to-do list", "tasks alone"),
        ("show my open tasks", "tasks alone"),
        ("was muss ich noch machen", "tasks alone"),
        ("was ist noch zu erledigen?", "tasks alone"),
        ("offene Aufgaben", "tasks alone"),
        ("what do I need to do for the move", "tasks"),
        ("was muss ich für den Umzug noch tun", "tasks"),
        ("what do I need to do this week", "ahead tasks alone"),
        ("was muss ich morgen machen", "ahead tasks alone"),
        ("what did I do this week", "alone"),
        ("what's on my mind this week", "alone"),
        ("what do I have from last week", "alone"),
        ("what was on my calendar this week", "alone"),
        ("what did I have to do", ""),
        ("my completed tasks", ""),
        ("what should I do about the damp", ""),
        ("fix the task runner", ""),
        ("what's on the spare key ring", ""),
        ("was habe ich über Priya notiert", ""),
    ],
)
@pytest.mark.parametrize("language", ["en", "de"])
def test_a_question_may_look_ahead_or_ask_for_tasks(language, question, wanted):
    asked = asked_periods(question, NOW, BERLIN, language)
    found = {"ahead": asked.ahead, "tasks": asked.tasks, "alone": asked.share == 1}
    assert " ".join(name for name, holds in found.items() if holds) == wanted


@pytest.mark.parametrize("question", ["was habe ich diese Woche gemacht", "was hab ich heute eingekauft"])
def test_the_german_perfect_does_not_look_ahead(question):
    asked = asked_periods(question, NOW, BERLIN, "de")
    assert asked.periods
    assert not asked.ahead


@pytest.mark.parametrize(
    ("question", "day"),
    [
        ("my todos from March", "2026-03-01"),
        ("my diary on 3 May", "2026-05-03"),
        ("what's on the receipt from 3 January", "2026-01-03"),
        ("my tasks from Monday", "2026-06-08"),
        ("Was habe ich am Montag unternommen", "2026-06-08"),
        ("my appointments on Monday", "2026-06-15"),
        ("what do I have in January", "2027-01-01"),
        ("what's on 3 May 2028", "2028-05-03"),
        ("was habe ich übermorgen", "2026-06-12"),
    ],
)
def test_a_question_about_plans_may_still_look_back(question, day):
    language = "de" if question.lower().startswith("was ") else "en"
    asked = asked_periods(question, datetime(2026, 6, 10, 12, tzinfo=BERLIN), BERLIN, language)
    assert f"{asked.periods[0][0]:%Y-%m-%d}" == day


def test_untidy_notes_start_when_their_writers_meant():
    def start(phrase):
        pattern = "%Y-%m-%d %H:%M" if phrase.precision == "exact" else "%Y-%m-%d"
        return f"{phrase.start:{pattern}}".removeprefix("2023-") + "?" * bool(phrase.other_start)

    lines = Path(__file__).with_name("untidy_dates.txt").read_text("utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines if not line.startswith("#")]
    found = {
        text: "; ".join(map(start, find_dates(text, NOW, BERLIN, language))) for language, text, _ in rows
    }
    assert [(text, found[text], wanted) for _, text, wanted in rows if found[text] != wanted] == []


def test_the_other_reading_of_a_time_with_no_day_is_its_next_one():
    (phrase,) = find_dates("call back at 6:15", NOW, BERLIN, "en")
    assert (f"{phrase.start:%d %H:%M}", f"{phrase.other_start:%d %H:%M}") == ("24 18:15", "25 06:15")


@pytest.mark.parametrize(
    ("language", "question", "days"),
    [
        ("en", "last 7 days", 7),
        ("en", "past week", 7),
        ("en", "this past month", 30),
        ("en", "what did I note in the last 3 days", 3),
        ("en", "summarize my notes from the last thirty days", 30),
        ("en", "whats new last 48h", 2),
        ("en", "anything saved in the past fortnight?", 14),
        ("en", "recent days", 4),
        ("en", "was habe ich in den letzten 3 Tagen notiert", 3),
        ("de", "letzte 7 tage", 7),
        ("de", "last 7 days", 7),
        ("de", "was hab ich die letzten Tage aufgeschrieben", 4),
    ],
)
def test_the_last_days_include_today(language, question, days):
    today = NOW.replace(hour=0)
    asked = asked_periods(question, NOW, BERLIN, language)
    assert (asked.periods, asked.share) == ([(today - timedelta(days), today + timedelta(1))], 1)


def test_the_zone_decides_which_day_it_is_and_how_a_slash_is_read():
    late = datetime(2023, 5, 23, 23, tzinfo=UTC)
    assert shown(find_dates("today", late, ZoneInfo("Asia/Singapore"), "en")) == "05-24..05-25 day"
    assert shown(find_dates("on 6/7/2023", late, ZoneInfo("America/Chicago"), "en")) == "06-07..06-08 day"
    assert shown(find_dates("on 6/7/2023", late, ZoneInfo("Europe/London"), "en")) == "07-06..07-07 day"


PIECES = """
    on at in last next to - may March Friday 0 3 31 99 2023 999 years ago
    24:61 2:30 pm am Uhr 3. um halb İ ſun viertel vor ſix tonight 12 24 midnight 9999 1066
"""


@given(
    st.lists(st.sampled_from(PIECES.split()), max_size=8),
    st.sampled_from(["en", "de", "tr"]),
    st.integers(0, 400),
)
def test_any_phrase_is_a_forward_range_at_its_place_in_the_text(words, language, days):
    text = " ".join(words)
    for phrase in find_dates(text, NOW + timedelta(days), BERLIN, language):
        assert phrase.start.timestamp() < phrase.end.timestamp()
        assert text[slice(*phrase.span)] == phrase.text


def test_what_recurs_is_told_from_what_only_sounds_so():
    def series(phrase):
        pattern = "%Y-%m-%d %H:%M" if phrase.precision == "exact" else "%Y-%m-%d"
        parts = [f"{phrase.start:{pattern}}".removeprefix("2023-")]
        if repeat := phrase.repeat:
            parts += [f"{repeat.every}{repeat.unit}", "".join(map(str, repeat.weekdays))]
            parts += [repeat.nth and f"#{repeat.nth}", repeat.until and f">{repeat.until:%m-%d}"]
        return " ".join(filter(None, parts))

    lines = Path(__file__).with_name("routines.txt").read_text("utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines if not line.startswith("#")]
    found = {
        text: "; ".join(series(each) for each in find_dates(text, NOW, BERLIN, language) if not each.loose)
        for language, text, _ in rows
    }
    assert [(text, found[text], wanted) for _, text, wanted in rows if found[text] != wanted] == []
