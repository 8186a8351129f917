"""A small, sound sample of each format that is imported or read."""

import io
import wave
from typing import Any

from PIL import Image

from evals.files import making

WHEN, STAMP = "2023-05-24T12:00:00Z", 1684929600
NOTE = (
    "---\ntitle: List\ntags: [a, b]\ncreated: 2024-01-02\n---\n# Shop\nBuy [[milk]] #food ![[map.png|20]]\n"
)
_MESSAGE = {"id": "m", "author": {"role": "user"}, "create_time": STAMP, "content": {"parts": ["Buy milk"]}}
_CHAT = {"uuid": "m", "sender": "human", "text": "Buy milk", "created_at": WHEN}
_BLOCK = {"string": "{{[[TODO]]}} Sow ((abcdefghi))", "children": [{"string": "Kale", "uid": "abcdefghi"}]}
_ENTRY = {
    "uuid": "A",
    "creationDate": WHEN,
    "timeZone": "Europe/Brussels",
    "tags": ["trip"],
    "text": "![](dayone-moment://AB)\n\nSun\\.",
    "location": {"localityName": "Ghent"},
    "photos": [{"md5": "ff", "identifier": "AB", "type": "jpeg"}],
}
_ENEX = """<?xml version="1.0" encoding="UTF-8"?><en-export><note><title>Roof</title>
<created>20230524T120000Z</created><tag>home</tag><content><![CDATA[<en-note><h2>Plan</h2>
<div><en-todo checked="true"/>Tiles&nbsp;</div><ol start="2"><li>One</li><ul><li>Two</li></ul></ol>
<table><tr><td>a</td></tr></table><a href="https://example.org">Shop</a><en-media hash="ff"/></en-note>]]>
</content><task><title>Call</title><taskStatus>open</taskStatus></task><resource>
<data encoding="base64">JVBERg==</data><mime>application/pdf</mime>
<resource-attributes><file-name>a.pdf</file-name></resource-attributes></resource></note></en-export>"""
_BOOKMARKS = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1><H1>Bookmarks</H1><DL><p><DT><H3>Food</H3><DL><p>
<DT><A HREF="https://example.org/?a=1" ADD_DATE="{STAMP}" TAGS="green">Tea &amp; jam</A><DD>Good</DL></DL>"""
_A, _B, _C = "a" * 32, "b" * 32, "c" * 32

# Each is the files of an export. What is neither text nor bytes is JSON.
EXPORTS: dict[str, dict[str, Any]] = {
    "ChatGPT": {
        "a.json": [{"id": "c", "current_node": "m", "mapping": {"m": {"id": "m", "message": _MESSAGE}}}]
    },
    "Claude": {"a.json": [{"uuid": "c", "name": "Chat", "chat_messages": [_CHAT]}]},
    "mem0": {
        "a.json": {"results": [{"id": "1", "memory": "Buy milk", "created_at": WHEN, "categories": ["a"]}]}
    },
    "Keep": {
        "Keep/a.json": {
            "textContent": "Buy milk",
            "userEditedTimestampUsec": STAMP * 10**6,
            "attachments": [{"filePath": "1.jpeg"}],
        },
        "Keep/1.jpg": b"jpg",
    },
    "MCP memory": {
        "a.jsonl": [{"type": "entity", "name": "Ana", "entityType": "person", "observations": ["CTO"]}]
    },
    "JSON Lines": {"a.jsonl": [{"text": "Tea", "date": WHEN, "tags": ["a"], "importance": 0.5}]},
    "CSV": {"a.csv": 'My list\ntext,date,tags\n"Buy, milk",24/03/2024,"a,b"\nCall Mum,2024-01-02,\n'},
    "Pocket": {"a.csv": f"title,url,time_added,tags,status\nTea,https://example.org,{STAMP},a|b,unread"},
    "text": {"a.txt": "2024-01-02\nBuy milk\n\nCall Mum\n"},
    "Obsidian": {"V/2024-01-02.md": NOTE, "V/files/map.png": b"png"},
    "Evernote": {"a.enex": _ENEX},
    "Notion": {
        f"E/Trips {_B}.csv": "\ufeffName,Created\nTrip,May 24 2023\nNo page,\n",
        f"E/Trips/Trip {_A}.md": "# Trip\n\nCreated: May 24, 2023\nTags: a\n\n![](Trip/a%20b.png)",
        "E/Trips/Trip/a b.png": b"png",
    },
    "Bear": {
        "B/Bread.textbundle/info.json": {"net.shinyfrog.bear": {"creationDate": WHEN, "trashed": 0}},
        "B/Bread.textbundle/text.md": "# Bread\nFlour #reading list# ![](assets/loaf.jpg)",
        "B/Bread.textbundle/assets/loaf.jpg": b"jpg",
    },
    "Roam": {"a.json": [{"title": "Garden", "create-time": STAMP * 1000, "children": [_BLOCK]}]},
    "Logseq": {
        "a.json": {
            "version": 1,
            "blocks": [{"page-name": "May 24th, 2023", "children": [{"content": "Rain"}]}],
        }
    },
    "Logseq folder": {
        "G/logseq/config.edn": b"{}",
        "G/pages/a___b.md": "tags:: [[big plan]], team\n\n- Ask\n  collapsed:: true\n- ![](../assets/cv.png)",
        "G/assets/cv.png": b"png",
    },
    "Day One": {
        "Journal.json": {"metadata": {"version": "1.0"}, "entries": [_ENTRY]},
        "photos/ff.jpeg": b"jpg",
    },
    "Joplin": {
        f"{_A}.md": f"Boiler\n\n[manual](:/{_C})\n\nid: {_A}\nparent_id: {_B}\nuser_created_time: {WHEN}\n"
        "deleted_time: 0\nmarkup_language: 1\ntype_: 1",
        f"{_B}.md": f"Home\n\nid: {_B}\nparent_id: \ntype_: 2",
        f"{_C}.md": f"Manual.pdf\n\nid: {_C}\ntype_: 4",
        f"resources/{_C}.pdf": b"%PDF",
    },
    "bookmarks": {"a.html": _BOOKMARKS},
}

TEXT = "Rye at home\nFeed the starter twice a day, and bake the loaf in a café's iron pot."
WORD_FILES = {
    "word/document.xml": f'<document xmlns="{making.WORD}"><body><p><r><t>Rye</t><tab/></r></p>'
    "<tbl><tr><tc><p><r><t>Pot</t></r></p></tc></tr></tbl></body></document>",
    "docProps/core.xml": '<?xml version="1.0" encoding="UTF-8"?><core><title>Rye</title></core>',
}


def documents() -> dict[str, str | bytes]:
    """By name."""
    mail = making.mail("Café", TEXT, [("a.txt", b"Attached words"), ("a.docx", making.docx(TEXT))])
    mail.set_boundary("part")
    return {
        "a.txt": TEXT,
        "a.html": making.web_page(TEXT),
        "a.pdf": making.pdf([TEXT, TEXT]),
        "a.docx": making.docx(TEXT),
        "a.eml": bytes(mail).decode(),
        "a.mbox": making.mbox(mail, making.mail("Again", TEXT)).decode(),
    }


def pictures() -> dict[str, bytes]:
    picture = Image.radial_gradient("L").resize((24, 16)).convert("RGB")
    turned = {
        f"a.{kind.lower()}": making.held_upright(picture, kind) for kind in ("JPEG", "WEBP", "AVIF", "PNG")
    }
    return turned | {
        "a.gif": making.saved(picture, "GIF", transparency=0),
        "a.tiff": making.saved(picture, "TIFF", save_all=True, append_images=[picture]),
    }


def recordings() -> dict[str, bytes]:
    with wave.open(data := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8_000, 0, "NONE", ""))
        sound.writeframes(bytes(range(256)) * 16)
    return {f"a.{suffix}": making.recording(data.getvalue(), suffix) for suffix in making.CODECS}
