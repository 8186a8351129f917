"""The text of pictures and scans is read, however they were saved or held."""

import io
import random
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageOps

from evals.files.making import held_upright, pdf, saved, sheet, worn
from tests.features.files.readers.reading import Read
from tests.features.files.samples import keep

TEXT = "Boiler serial KX4471\nGeprüft in München"
LABEL = sheet(TEXT, (420, 130), 24)


def ink_only(colour):
    picture = Image.new("RGBA", LABEL.size, colour)
    picture.putalpha(ImageOps.invert(LABEL.convert("L")))
    return picture


async def test_a_photo_is_found_by_its_text(user):
    thought = await keep(user, "IMG_0001.JPG", held_upright(LABEL))
    assert (thought["file"]["state"], thought["file"]["has_thumbnail"]) == ("read", True)
    assert TEXT in (await user.recall("KX4471"))[0]["passage"]


PICTURES = {
    "a worn photo": lambda: held_upright(worn(LABEL, 6, random.Random(0))),
    "WebP": lambda: held_upright(LABEL, "WEBP"),
    "HEIC": Path(__file__).with_name("label.heic").read_bytes,
    "16 bits": lambda: saved(Image.fromarray(np.asarray(LABEL.convert("L"), np.uint16) * 200 + 9000), "PNG"),
    "black ink": lambda: saved(ink_only("black"), "PNG"),
    "white ink": lambda: saved(ink_only("white"), "PNG"),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_a_picture_gives_its_text_and_an_upright_thumbnail(kind):
    read = Read(PICTURES[kind]())
    assert (read.text, read.problem) == (TEXT, None)
    assert Image.open(io.BytesIO(read.all("thumbnail")[0].jpeg)).size == LABEL.size


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_text_is_read_in_order_whichever_way_up(degrees):
    assert Read(saved(LABEL.rotate(degrees, expand=True), "PNG")).text == TEXT


@pytest.mark.parametrize("size", [(1, 1), (9_000, 2), (200, 200)])
def test_a_picture_with_no_text_has_none(size):
    read = Read(saved(Image.effect_mandelbrot(size, (-2, -1, 1, 1), 50), "PNG"))
    assert (read.text, read.problem, len(read.all("thumbnail"))) == ("", None, 1)


def test_a_broken_or_oversized_picture_is_named():
    whole = saved(LABEL, "JPEG")
    assert "cut off" in Read(whole[: len(whole) // 2]).problem
    assert "no picture" in Read(b"\x00\x01 something else", "photo.png").problem
    assert "limit of 100,000,000" in Read(saved(Image.new("1", (10_001, 10_000)), "PNG")).problem


def test_only_the_scanned_pages_of_a_pdf_are_read_as_pictures():
    document, data = pdfium.PdfDocument(pdf(["A typed page", "", "Scanned by phone"])), io.BytesIO()
    scan, page = pdfium.PdfImage.new(document), document[2]
    scan.load_jpeg(io.BytesIO(saved(sheet(TEXT, (600, 700), 30), "JPEG")))
    scan.set_matrix(pdfium.PdfMatrix().scale(595, 700))
    page.insert_obj(scan)
    page.gen_content()
    document.save(data)
    texts = [(each.page, each.text) for each in Read(data.getvalue()).texts]
    assert texts == [(1, "A typed page"), (3, f"Scanned by phone\n{TEXT}")]
