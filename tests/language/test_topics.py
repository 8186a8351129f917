import pytest

from thoughtkeep.language.topics import tell_of_two_things


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Gym membership costs $40 a month", "Pool membership costs $25 a month"),
        ("Staging runs on port 8080", "Production now runs on port 443"),
        ("Sam's passport expires on 3 May 2027", "Remember that Jo’s passport expires on 9 June 2030"),
        ("Grandma's address is 12 Oak Street", "Grandpa's new address is 40 Elm Road"),
        ("My salary is $90,000", "Kim's salary is $70,000"),
        ("Shoe size for Mia: 31", "Shoe size for Noah: 36, he has grown"),
        ("Flight LH441 lands at 14:20", "Flight BA212 lands at 18:05"),
    ],
)
def test_another_owner_kind_or_name_is_another_thing(older, newer):
    assert tell_of_two_things(older, newer, "en", set())


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Mum's phone number is 555-0142", "Mum's new phone number is 555-0199"),
        ("My rent is $1,400", "Monthly rent is $1,550"),
        ("My rent is $1,400", "Our rent is $1,550"),
        ("Booked dentist for May 3", "Moved dentist to June 9"),
        ("Standup starts at 9:30", "Standup begins at 10:15"),
        ("Piano is on Monday at 4pm", "Piano is on Friday at 5pm"),
        ("I work at Acme since 2019", "I now work at Birch, from 2024"),
        ("MySQL stores the orders", "Postgres now stores the orders"),
    ],
)
def test_other_words_for_one_thing_are_not(older, newer):
    assert not tell_of_two_things(older, newer, "en", set())
