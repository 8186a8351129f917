"""The text in a picture, and its thumbnail."""

import math
from collections.abc import Iterator
from typing import BinaryIO

from pi_heif import register_heif_opener
from PIL import Image, ImageOps, ImageStat

from thoughtkeep.features.files.readers.findings import About, Finding, Progress, Request, Text, Unreadable
from thoughtkeep.features.files.readers.ocr import MOST_PIXELS, text_in
from thoughtkeep.features.files.readers.thumbnails import thumbnail_of

# Pillow would take others too, and hand some of them to Ghostscript.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "AVIF", "HEIF")
LIGHT = 200
DAMAGED = "It is damaged or cut off, or no picture. Save it again, and send that."

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # The operator's limit holds in its place.


def read(stream: BinaryIO, request: Request) -> Iterator[Finding]:
    try:
        picture = Image.open(stream, formats=FORMATS)
    except OSError:
        raise Unreadable(DAMAGED) from None
    # A scanner's TIFF has pages. The further frames of other formats are animation, or depth.
    pages = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    if pages > 1:
        yield About(pages=pages)
    for index in range(min(pages, request.max_pages)):
        if index:
            picture.seek(index)
        upright = _upright(picture, request.max_pixels)
        if not index:
            yield thumbnail_of(upright)
        yield Text(text=text_in(upright), page=index + 1 if pages > 1 else None)
        yield Progress(share=(index + 1) / pages)
    if pages > request.max_pages:
        raise Unreadable(
            f"It has {pages:,} pages, and only the limit of {request.max_pages:,} was read. Split it."
        )


def _upright(picture: Image.Image, max_pixels: int) -> Image.Image:
    """As a viewer shows it, in RGB, and no larger than is worth reading."""
    pixels = picture.width * picture.height
    if pixels > max_pixels:
        raise Unreadable(
            f"It has {pixels:,} pixels, which is over the limit of {max_pixels:,}. Send a smaller copy."
        )
    scale = min(1, math.sqrt(MOST_PIXELS / pixels))
    picture.draft("RGB", (math.ceil(picture.width * scale), math.ceil(picture.height * scale)))
    try:
        picture.load()
    except (OSError, ValueError, EOFError):
        raise Unreadable(DAMAGED) from None
    flat = _opaque(ImageOps.exif_transpose(picture))
    scale = math.sqrt(MOST_PIXELS / (flat.width * flat.height))
    return flat.resize((math.ceil(flat.width * scale), math.ceil(flat.height * scale))) if scale < 1 else flat


def _opaque(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):  # Converting 16 bits would clip them to white.
        picture = picture.convert("I").point(lambda value: value / 256)
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    picture = picture.convert("RGBA")
    visible = ImageStat.Stat(picture.convert("L"), picture.getchannel("A"))
    is_light_ink = visible.sum[0] > LIGHT * visible.count[0]
    paper = Image.new("RGB", picture.size, "black" if is_light_ink else "white")
    paper.paste(picture, mask=picture)
    return paper
