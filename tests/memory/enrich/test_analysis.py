"""What local methods make of a text, with the real tagger."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from evals.enrichment.notes import read_notes
from evals.enrichment.quality import figures, read_alone, tally
from thoughtkeep.memory.enrich.analysis import Reader, Source, analyse_all
from thoughtkeep.memory.enrich.interpret import deviations, tidy
from thoughtkeep.memory.ontology.kinds import BUILT_IN, Kind


def read(text, tagger=None, gist=None, **source):
    categories = {name: Kind(name=name, description="") for name in BUILT_IN["category"]}
    reader = Reader(ZoneInfo("UTC"), "en", categories, tagger, gist)
    return analyse_all([Source(text, datetime(2023, 5, 24, tzinfo=UTC), **source)], reader)[0]


@pytest.fixture
def gist(runtime):
    return runtime.models.gist_model("en")


def labels(analysis):
    return [name.label for name in analysis.with_names(analysis.names)]


def test_the_tuning_notes_stay_above_the_floors(runtime):
    runtime.models.wait("de")
    scored = figures([tally(note, read_alone(note, runtime.models)) for note in read_notes("tuning")])
    assert min(scored["entity F1"], scored["dates right"], scored["task F1"]) >= 0.9
    assert scored["false events"] < 0.03


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("see src/app/main.py and ~/.ssh/config.", ["src/app/main.py", "~/.ssh/config"]),
        ("the OrderService calls load_user() with $API_TOKEN", ["OrderService", "load_user", "API_TOKEN"]),
        ("POST /api/orders/{id} gave ECONNRESET", ["POST /api/orders/{id}", "ECONNRESET"]),
        ("run git rebase --continue, then pip install httpx", ["git rebase --continue", "httpx"]),
        (
            "(https://example.org/a?b=1), #garden @lee [[Big Plan|it]]",
            ["https://example.org/a?b=1", "garden", "lee", "Big Plan"],
        ),
        ("and/or, 24/7, #1, #ff00aa, e.g. this\n```\nsome_code(FooBar)\n```", []),
    ],
)
def test_a_name_is_known_by_its_shape(text, wanted):
    assert labels(read(text)) == wanted


def test_a_note_in_lower_case_gets_its_names(runtime):
    assert labels(read("flying to new york with sarah, the hotel is booked", runtime.models.tagger())) == [
        "New York",
        "Sarah",
    ]


def test_a_trade_or_half_a_word_is_no_name(runtime):
    text = "Vet said so. The Wi-Fi is down. Will said that Paris says no."
    assert labels(read(text, runtime.models.tagger())) == ["Will", "Paris"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("We chose cork for the kitchen floor.", []),
        ("Flying to paris with sarah.", ["Paris", "Sarah"]),
        ("We got the allotment! Plot 14 at Ashley Vale, mostly brambles.", ["Ashley Vale"]),
    ],
)
def test_a_number_is_no_name_nor_an_uncued_word_in_a_tidy_note(runtime, text, wanted):
    assert labels(read(text, runtime.models.tagger())) == wanted


def test_a_name_ends_before_its_punctuation(runtime):
    text = "Dana and Luis are getting married on May 16 in Savannah!"
    assert labels(read(text, runtime.models.tagger())) == ["Dana", "Luis", "Savannah"]


def test_an_hour_beside_an_errand_is_an_appointment_and_in_it_a_reminder(gist):
    events = read("The play is on Monday at 6pm. Buy the tickets tomorrow at 9am.", gist=gist).events
    assert [event.kind for event in events] == ["appointment", "reminder"]


def test_without_the_tagger_listed_names_are_still_found():
    assert labels(read("Sarah is in Portugal with Dr. Mbeki")) == ["Sarah", "Portugal", "Dr. Mbeki"]


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("Buy milk", "task"),
        ("- [x] Buy milk", "observation"),
        ("What if the shed had a skylight?", "idea"),
        ("We decided to stay in the flat.", "decision"),
        ("I feel lonely.", "feeling"),
        ("Never deploy on a full disk.", "heuristic"),
        ("1. Stop the worker\n2. Run the migration", "procedure"),
        ("Turns out the leak was the washer.", "insight"),
        ("The locker code is 4711", "reference"),
        ("First run in months: 4 km along the canal.", "observation"),
        ("Prune roses in the garden by 10 February", "task"),
        ("just read a book in 3 days lol", "observation"),
        ("Call mum at 5pm", "task"),
        ("The lease ends soon, call the agent", "task"),
        ("We get up, walk the dog, and have tea.", "observation"),
        ("Still owe Lee a reply", "task"),
        ("The visa runs out, so renew it soon", "task"),
        ("leeks\nrice\nwashing powder", "task"),
        ("Anna\nTom\nLee", "observation"),
        ("Lee and I agreed: no more pets.", "decision"),
        ("Starter from Amara. Feed it flour and water, and keep it cold.", "observation"),
        ("Buns: grind the seeds fresh, and use twice as much.", "observation"),
        ("No need to book the ferry.", "observation"),
        ("Talk soon!", "observation"),
        ("Got home late, read the paper.", "observation"),
        ("If it rains, take the bus.", "observation"),
        ("Suspect the fuse.", "observation"),
        ("Lee thinks we should sell the car.", "observation"),
    ],
)
def test_a_text_gets_its_category(text, category, gist):
    assert read(text, gist=gist).category == category


def test_without_the_gist_model_only_a_mark_makes_a_task():
    texts = ("Buy milk", "- [x] eggs\n- [ ] milk", "Remind me about the bins")
    assert [read(text).category for text in texts] == ["observation", "task", "task"]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("moved it to the 9th", [9]),
        ("Dentist moved from 5 June to 9 June", [9]),
        ("Dentist is on 9 June instead of 5 June", [9]),
        ("Dentist on 5 June is cancelled", []),
        ("Dentist on 5 June is cancelled, the new one is on 12 June", [12]),
        ("The room can be cancelled until 5 June", [5]),
        ("I cancelled the gym yesterday", [23]),
        ("Der Zahnarzt ist vom 5. Juni auf den 9. Juni verschoben", [9]),
        ("Der Termin ist auf den 9. verschoben", [9]),
        ("Der Zahnarzt am Freitag fällt leider aus", []),
    ],
)
def test_a_time_that_is_taken_back_is_no_event(text, days):
    assert [event.when.start.day for event in read(text).events] == days


def test_an_imperative_in_a_repository_is_advice_unless_it_is_labelled(gist):
    assert read("Run the linter first", gist=gist, in_repository=True).category == "heuristic"
    assert read("TODO: run the linter", in_repository=True).category == "task"


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "Buy milk. Call the dentist. Also, what if we got a dog?",
            ["Buy milk.", "Call the dentist.", "what if we got a dog?"],
        ),
        ("- the tap drips\n- renew the passport", ["the tap drips", "renew the passport"]),
        ("The tap drips. It began on the weekend.\n\nThe tap is old.", []),
        ("Packing list:\n- warm socks\n- head torch", []),
    ],
)
def test_only_several_notes_in_one_are_split(text, parts, gist):
    assert [part.text for part in read(text, gist=gist).reading.parts] == parts


def test_a_one_liner_skips_the_greeting_and_fits_a_line():
    line = read("Hi there! " + "The boiler lost pressure again, and " * 9).reading.one_liner
    assert line.startswith("The boiler lost")
    assert len(line) <= 120


def test_tidying_keeps_the_meaning_and_a_changed_meaning_is_noticed():
    note = "um so i  told priya we can't pay 400 for `a  b` . she basically agreed"
    tidied = tidy(note, ["Priya"], "en")
    assert tidied == "So I told Priya we can't pay 400 for `a  b`. She agreed."
    assert deviations(note, tidied, ["Priya"], "en") == []
    assert deviations(note, "I told her we can pay 500.", ["Priya"], "en") == [
        "A number differs.",
        "A negation was added or dropped.",
        "A name is missing.",
        "Much of the wording differs.",
    ]
