"""Files of each kind, made from a text. The readers' tests use them too."""

import io
import random
import subprocess
import tempfile
import textwrap
import zipfile
from collections.abc import Sequence
from email.message import EmailMessage
from html import escape
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFilter, ImageFont

FONT = "DejaVuSans.ttf"
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
CODECS = {
    "webm": "-c:a libopus -b:a 32k -live 1",  # As a browser records it, with no length.
    "mp4": "-c:a aac -movflags frag_keyframe+empty_moov",
    "m4a": "-c:a aac",
    "mp3": "-ac 2 -ar 44100",
    "ogg": "-c:a libopus -b:a 24k",
    "wav": "",
}


def recording(wav: bytes, suffix: str, *options: str) -> bytes:
    """A WAV file in another format."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"sound.{suffix}")
        command = ["ffmpeg", "-v", "error", "-i", "-", *options, *CODECS[suffix].split(), str(path)]
        subprocess.run(command, input=wav, check=True)
        return path.read_bytes()


def sheet(text: str, size: tuple[int, int] = (900, 300), letters: int = 40) -> Image.Image:
    """Black on white, with about so many letters to a line."""
    picture, height = Image.new("RGB", size, "white"), round(size[0] * 1.45 / letters)
    lines = "\n".join(textwrap.fill(line, letters) for line in text.splitlines())
    font = ImageFont.truetype(FONT, height)
    ImageDraw.Draw(picture).text((size[0] // 16, size[1] // 8), lines, "black", font, spacing=height // 2)
    return picture


def worn(picture: Image.Image, most_degrees: float, chance: random.Random) -> Image.Image:
    """Tilted, blurred, unevenly lit and grainy."""
    tilted = picture.rotate(chance.uniform(-1, 1) * most_degrees, Image.Resampling.BILINEAR, fillcolor="gray")
    grey = np.asarray(tilted.convert("L").filter(ImageFilter.GaussianBlur(picture.width / 1_200)), np.float32)
    light = np.linspace(0.75, chance.uniform(0.35, 0.7), picture.width, dtype=np.float32)
    grain = np.random.default_rng(chance.getrandbits(32)).standard_normal(grey.shape, np.float32)
    return Image.fromarray((40 + grey * light + 6 * grain).clip(0, 255).astype(np.uint8)).convert("RGB")


def saved(picture: Image.Image, kind: str, **options: object) -> bytes:
    data = io.BytesIO()
    picture.save(data, kind, **options)
    return data.getvalue()


def held_upright(picture: Image.Image, kind: str = "JPEG") -> bytes:
    """As a phone saves it: on its side, with the turn in its EXIF."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(picture.transpose(Image.Transpose.ROTATE_90), kind, exif=exif)


def docx(text: str) -> bytes:
    body = "".join(f"<p><r><t>{escape(line)}</t></r></p>" for line in text.splitlines())
    return zipped({"word/document.xml": f'<document xmlns="{WORD}"><body>{body}</body></document>'})


def zipped(files: dict[str, str | bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def web_page(text: str, charset: str = "utf-8") -> str:
    """An article whose first line is its title, among a menu, a script and a footer."""
    title, *paragraphs = map(escape, text.splitlines())
    return (
        f'<!doctype html><html><head><meta charset="{charset}"><title>{title}</title>'
        "<script>var tracker = 1</script></head><body>"
        '<nav><a href="/">Home</a> <a href="/shop">Shop</a> <a href="/login">Sign in</a></nav>'
        f"<article><h1>{title}</h1>{''.join(f'<p>{each}</p>' for each in paragraphs)}</article>"
        "<footer>We use cookies. All rights reserved.</footer></body></html>"
    )


def mail(subject: str, body: str, attachments: Sequence[tuple[str, bytes]] = ()) -> EmailMessage:
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "office@example.org", "me@example.org", subject
    message.set_content(body)
    for name, data in attachments:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def mbox(*mails: EmailMessage) -> bytes:
    return b"".join(b"From - Tue Mar 03 10:00:00 2026\n" + bytes(each) + b"\n" for each in mails)


def pdf(pages: Sequence[str]) -> bytes:
    """With real text, in Helvetica."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 595 842] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for text in pages:
        lines = (line for each in text.splitlines() for line in textwrap.wrap(each, 95))
        shown = " ".join(f"<{line.encode('cp1252', 'replace').hex()}> Tj T*" for line in lines)
        drawn = f"BT /F1 11 Tf 14 TL 50 790 Td {shown} ET"
        resources = "/Resources << /Font << /F1 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode()
