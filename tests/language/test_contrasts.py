import pytest

from thoughtkeep.language import contrasts


@pytest.mark.parametrize(
    ("old", "new", "other"),
    [
        ("front door code 4711", "back door code 9035", True),
        ("The code for the gym is 12", "The code for the garage is 34", True),
        ("Mamas Nummer ist 0171 22", "Papas Nummer ist 0171 33", True),
        ("Order #12 arrives on Monday", "Order #13 arrives on Friday", True),
        ("PAR-12 is about the export", "PAR-21 is about the export", True),
        ("My policy is POL-1234", "My policy is POL-9876", False),
        ("My old number is 555", "My new number is 556", False),
        ("The wifi code is maple", "The wifi password is birch", False),
        ("Invoice 1041 is due on 3 May", "Invoice 1041 is due on 9 June", False),
        ("monday class 7pm", "tuesday class 8pm", False),
        ("I live at Mill Lane 12", "I live at Park Lane 4", False),
        ("Tom Lee is my manager", "Sara Lee is my manager", False),
        ("", "4", False),
    ],
)
def test_two_subjects_are_told_from_two_values(old, new, other):
    assert contrasts.have_other_subjects(old, new) == other


@pytest.mark.parametrize(
    ("task", "report", "other"),
    [
        ("Need to paint the front gate", "I painted the side gate", True),
        ("Pay invoice 1041", "Paid invoice 1042", True),
        ("call mum", "rang mum", False),
        ("book dentist appointment", "booked dentist online", False),
        ("Pay the rent on Monday", "Paid the rent on Tuesday", False),
        ("Reifen wechseln", "Reifen gewechselt", False),
        ("", "done", False),
    ],
)
def test_the_same_done_to_something_else_is_noticed(task, report, other):
    assert contrasts.have_other_objects(task, report) == other


@pytest.mark.parametrize(
    ("task", "report", "pending"),
    [
        ("renew passport", "did I renew my passport?", True),
        ("renew passport", "Got the photos, but still haven't renewed the passport", True),
        ("Steuer abgeben", "Steuer immer noch nicht abgegeben", True),
        ("renew passport", "Passport renewed, haven't booked the flights", False),
        ("fix the tap", "The tap didn't need fixing after all", False),
    ],
)
def test_a_report_may_leave_its_task_pending(task, report, pending):
    assert contrasts.leaves_pending(task, report) == pending


@pytest.mark.parametrize(
    ("old", "new", "other"),
    [
        ("dentist 7 jan 3pm", "haircut moved to 12 jan", True),
        ("Zahnarzt am 7. Januar", "Friseur auf den 12. Januar verschoben", True),
        ("dentist 7 jan 3pm", "dentist moved to 12 jan", False),
        ("dentist 7 jan 3pm", "it moved to 12 jan", False),
        ("dentist 7 jan 3pm", "moved to 12 jan", False),
        ("Physiotherapy on Monday", "physio is now on Friday", False),
    ],
)
def test_a_new_time_may_be_for_something_else(old, new, other):
    assert contrasts.moves_another(old, new) == other


@pytest.mark.parametrize(
    ("old", "new", "filled"),
    [
        ("Dr Okafor is my GP", "Dr Lind is my GP.", True),
        ("Uwe ist mein Chef", "Jens ist jetzt mein Chef", True),
        ("Tom is my manager", "Tom Lee is my manager", False),
        ("Tom is my friend", "Sara is my friend", False),
        ("Tom is my manager", "Who is my manager?", False),
        ("Tom is my manager", "Sara is not my manager", False),
        ("Dr Lee is my dentist", "Tomorrow is my dentist", False),
        ("Ali is my barber", "3pm is my barber", False),
        ("Dr Lang ist mein Zahnarzt", "Morgen ist mein Zahnarzt", False),
        ("Tom is my boss", "Maybe Sara is my boss", False),
        ("Tom is my boss", "Sara is my boss?", False),
        ("my manager", "", False),
    ],
)
def test_only_another_name_fills_a_role_that_one_person_has(old, new, filled):
    assert contrasts.fill_one_role(old, new) == filled
