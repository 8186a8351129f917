"""Word documents, web pages and mail, as their programs save them."""

import subprocess
import sys

import pytest

from evals.files.making import WORD, docx, mail, mbox, pdf, web_page, zipped
from tests.features.files.readers.reading import Read
from tests.features.files.samples import keep
from thoughtkeep.features.files.readers import docx as docx_reader

ARTICLE = (
    "Rosen schneiden für Anfänger\n"
    "Der beste Zeitpunkt für den Rückschnitt ist das Frühjahr, wenn die Forsythien blühen.\n"
    "Schneiden Sie schräg über einem Auge, das nach außen zeigt, und entfernen Sie dünne und kranke Triebe.\n"
    "Eine gute Schere kostet etwa 30 € und hält bei etwas Pflege ein ganzes Gärtnerleben lang."
)


def test_a_docx_gives_what_word_shows():
    body = """
        <p><pPr><tabs><tab/></tabs></pPr><r><t>The re</t></r><r><t xml:space="preserve">nt is </t></r>
          <del><r><delText>800</delText></r></del><ins><r><t>900</t></r></ins></p>
        <moveFrom><p><r><t>Moved away</t></r></p></moveFrom>
        <tbl><tr><tc><p><r><t>Deposit</t></r></p></tc><tc><p><r><t>1,800</t></r></p></tc></tr></tbl>
        <Choice><p><r><t>In a box</t></r></p></Choice><Fallback><p><r><t>In a box</t></r></p></Fallback>"""
    files = {
        "word/document.xml": f'<document xmlns="{WORD}"><body>{body}</body></document>',
        "word/footnotes.xml": f'<footnotes xmlns="{WORD}"><p><r><t>Per month</t></r></p></footnotes>',
        "docProps/core.xml": '<core><title xmlns="http://purl.org/dc/elements/1.1/">Lease</title></core>',
    }
    read = Read(zipped(files))
    assert read.text == "The rent is 900\nDeposit | 1,800\nIn a box\nPer month"
    assert read.all("about")[0].title == "Lease"


def test_a_docx_that_cannot_be_read_is_named(monkeypatch):
    assert "cut off" in Read(docx("Some text")[:-30], "a.docx").problem
    assert "no docx" in Read(zipped({"other.txt": "text"}), "a.docx").problem
    assert "password" in Read(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "a.docx").problem
    monkeypatch.setattr(docx_reader, "MOST_UNPACKED_BYTES", 1_000)
    assert "limit of 1,000 bytes" in Read(docx("word " * 1_000)).problem


@pytest.mark.parametrize("charset", ["utf-8", "windows-1252", "utf-16"])
def test_a_page_gives_its_title_and_main_text(charset):
    read = Read(web_page(ARTICLE, charset).encode(charset), "page.html")
    assert (read.text, read.all("about")[0].title) == (ARTICLE, ARTICLE.splitlines()[0])


def test_a_page_with_little_text_keeps_it_and_one_with_none_says_so():
    assert Read(b"<b>Gate code</b> 4471", "note.html").text == "Gate code 4471"
    assert "no text" in Read(b"<html><body><div></div><script>app()</script></body></html>").problem


async def test_a_hit_in_a_mail_names_its_attachment(user):
    message = mail("Grüße vom Vermieter", "See attached.", [("Vertrag.pdf", pdf(["Cover", "Boiler KX4471"]))])
    thought = await keep(user, "mail.eml", bytes(message))
    assert (thought["file"]["state"], thought["file"]["title"]) == ("read", "Grüße vom Vermieter")
    place = (await user.recall("KX4471"))[0]["place"]
    assert (place["part"], place["page"]) == ("Vertrag.pdf", 2)


def test_a_mail_is_read_in_its_fullest_form_with_what_it_forwards():
    message = mail("Your order", "View online")
    message.add_alternative(
        "<style>p {}</style><tr><td>Lamp</td><td>42\neuros</td></tr>Thanks", subtype="html"
    )
    message.add_attachment(mail("Earlier", "The first offer", [("offer.docx", docx("Ten lamps"))]))
    body, earlier, offer = Read(bytes(message), "a.eml").texts
    assert body.text.endswith("To: me@example.org\n\nLamp 42 euros\nThanks")
    assert (earlier.part, offer.part, offer.text) == ("Earlier", "offer.docx", "Ten lamps")


@pytest.mark.parametrize("charset", ["", "; charset=us-ascii", "; charset=unknown-8bit"])
def test_a_mail_with_a_wrong_charset_and_odd_headers_is_read(charset):
    data = f'From: "Jörg <@\r\nSubject: Grüße\r\nDate: soon\r\nContent-Type: text/plain{charset}'
    data += f"\r\n\r\n{ARTICLE}"
    assert Read(data.encode(), "a.eml").text == f'Subject: Grüße\nFrom: "Jörg <@\nDate: soon\n\n{ARTICLE}'


def test_a_stray_control_character_does_not_hide_a_mail():
    assert Read(b"Subject: Hello\n\nSome\0 text", "a.eml").text.startswith("Subject: Hello")


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_bad_part_of_an_mbox_is_named_and_the_rest_is_read(line_end):
    secret = mail("Secret", "")
    secret.set_content(b"\x30\x80", "application", "pkcs7-mime")
    first = mail("First", "Hello\n\nFrom Monday we are closed\n>From then on", [("bad.pdf", b"%PDF-1.4")])
    read = Read(mbox(first, secret, mail("Last", "Goodbye")).replace(b"\n", line_end))
    assert [each.part for each in read.texts] == ["First", "Secret", "Last"]
    assert read.texts[0].text.splitlines()[-2:] == ["From Monday we are closed", "From then on"]
    assert "one part and 1 more. “bad.pdf”: It is damaged" in read.problem
    assert "encrypted" in Read(bytes(secret), "a.eml").problem


def test_the_server_imports_no_readers_library():
    code = "import sys, thoughtkeep.server.app, thoughtkeep.ops.doctor.machine; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"ctranslate2", "cv2", "lxml", "pi_heif", "pypdfium2", "rapidocr", "trafilatura"}
