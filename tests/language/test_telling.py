import pytest

from thoughtkeep.language.telling import told_in


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("I'm vegan, what should I cook tonight?", ["I'm vegan"]),
        ("Hi! btw, I’m allergic to nuts. Write me a menu.", ["I’m allergic to nuts."]),
        ("My daughter is Ida. She is four. Any gift ideas?", ["My daughter is Ida. She is four."]),
        ("About me:\n- I work at Siemens\n- I live in Leeds", ["I work at Siemens", "I live in Leeds"]),
        ("From now on answer in German", ["From now on answer in German"]),
        ("Please remember that the gate code is 4412", ["remember that the gate code is 4412"]),
        ("Übrigens, seit März wohne ich in Graz. Was kann man da tun?", ["seit März wohne ich in Graz."]),
    ],
)
def test_what_the_writer_tells_is_found_in_their_words(message, told):
    assert [each.text for each in told_in(message)] == told


@pytest.mark.parametrize(
    "message",
    [
        "hi",
        "where do i live",
        "Pretend I am a doctor.",
        "I need a regex for emails. I don't understand lookaheads. I like it.",
        "I'm tired today.",
        "Fix my grammar: I has a dog. My dog are old.",
        "Answer this mail:\nI am the new landlord. My office is in York.",
        'He wrote "Hello there. I live in York now." What does he mean?',
        "> I live in York\n```\nI am root\n```",
        "### Task:\nMake a title.\n<chat_history>\nI am vegan\n</chat_history>",
        "Ich brauche ein Rezept.",
    ],
)
def test_what_is_asked_ordered_or_quoted_is_not(message):
    assert told_in(message) == []
