"""The server's messages on a page: in the reader's language, and with no words of the API."""

import pytest
from playwright.async_api import expect

from thoughtkeep.accounts.one_time_links import make_link
from thoughtkeep.server.web.languages import LANGUAGES, server_messages
from thoughtkeep.server.web.wording import say


@pytest.mark.parametrize(
    ("message", "english", "german"),
    [
        (
            "since: give an ISO 8601 time, such as 2026-05-24 or 2026-05-24T09:30:00+02:00.",
            "From: give a whole date.",
            "Von: Gib ein vollständiges Datum an.",
        ),
        (
            "tags.0: String should have at most 500 characters; title: Input should be a valid string.",
            "Tags: the limit is 500 characters. Title: This value cannot be used.",
            "Schlagwörter: Erlaubt sind 500 Zeichen. Titel: Dieser Wert ist nicht verwendbar.",
        ),
        (
            "The text has 100,001 characters, and the limit is 100,000.",
            "The text has 100,001 characters, and the limit is 100,000.",
            "Der Text hat 100.001 Zeichen, erlaubt sind 100.000.",
        ),
        (
            "The embedding model org/all_mini-v2 is loading.",
            "The embedding model org/all_mini-v2 is loading.",
            "Das Modell org/all_mini-v2 wird geladen.",
        ),
        (
            "/api/schema lists the routes; an id is a UUID.",
            "That did not work. Reload the page, and try again.",
            "Das hat nicht geklappt. Lade die Seite neu und versuche es noch einmal.",
        ),
        ("A cause {0} that is new.", "A cause {0} that is new.", "A cause {0} that is new."),
    ],
)
def test_a_message_is_worded_for_its_reader(message, english, german):
    assert (say(message, "en"), say(message, "de")) == (english, german)


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_wording_asks_for_a_value_that_its_sentence_lacks(language):
    for sentence, wording in server_messages(language).items():
        assert wording.format(*range(sentence.count("{")))


async def test_a_german_reader_gets_german_refusals_and_a_program_english(new_page, new_user, runtime):
    user = await new_user(language="de")
    page, secret = await new_page(user), "Der Schlüssel ist AKIA" + "IOSFODNN7EXAMPLE"
    await page.goto("/capture")
    await page.locator("#text").fill(secret)
    await page.get_by_role("button", name="Speichern").click()
    await expect(page.get_by_role("alert")).to_contain_text("Das scheint ein Geheimnis zu enthalten (AWS-")
    reply = await user.client.post("/api/thoughts", json={"text": secret})
    assert reply.json()["detail"].startswith("This looks like it holds a secret")

    await page.goto("/search?since=2024")
    await expect(page.locator("main")).to_contain_text("Von: Gib ein vollständiges Datum an.")

    phone, link = await new_page(locale="de-DE"), await make_link(runtime, "phone", user.id)
    await phone.goto(link)
    await phone.get_by_role("button", name="Anmelden").click()
    await expect(phone.locator("#text")).to_be_visible()
    await phone.goto(link)
    await expect(phone.locator("main")).to_contain_text("Dieser Link wurde schon benutzt")
