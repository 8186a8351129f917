"""The small picture that lists show."""

import io

from PIL import Image

from thoughtkeep.features.files.readers.findings import Thumbnail

SIDE = 480


def thumbnail_of(picture: Image.Image) -> Thumbnail:
    """Of a picture that is the right way up. It carries none of the original's metadata."""
    scale = min(1, SIDE / max(picture.size))
    size = (max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    small = picture.resize(size, reducing_gap=2).convert("RGBA")
    paper, jpeg = Image.new("RGB", size, "white"), io.BytesIO()
    paper.paste(small, mask=small)
    paper.save(jpeg, "JPEG", quality=75)
    return Thumbnail(jpeg=jpeg.getvalue())
