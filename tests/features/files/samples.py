"""Files made on the spot, and sending them."""

import io
import wave


def pdf_of(*pages, trailer=""):
    """A PDF with one line of text on each page."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for text in pages:
        drawn = f"BT /F1 9 Tf 40 700 Td ({text}) Tj ET"
        resources = "/MediaBox [0 0 595 842] /Resources << /Font << /F1 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode("cp1252")


def silence(seconds):
    """A WAV file."""
    data = io.BytesIO()
    with wave.open(data, "wb") as sound:
        sound.setparams((1, 2, 8_000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000 * seconds))
    return data.getvalue()


async def send(caller, name, data, **fields):
    return await caller.client.post("/api/files", files={"file": (name, data)}, data=fields)


async def keep(user, name, data, **fields):
    """The thought, once its file has been read and indexed."""
    reply = await send(user, name, data, **fields)
    assert reply.status_code == 201, reply.text
    await user.settled()
    return await user.call("GET", f"/api/thoughts/{reply.json()['id']}")
