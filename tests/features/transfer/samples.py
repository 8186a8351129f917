"""Small files in the shapes that other products export."""

import base64
import io
import json
import tarfile
import zipfile

MAY_2023 = 1684929600  # 2023-05-24T12:00:00Z


def zipped(files: dict[str, object], when=(2022, 3, 4, 5, 6, 8)) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            data = content if isinstance(content, str | bytes) else json.dumps(content)
            archive.writestr(zipfile.ZipInfo(name, when), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def chatgpt_message(role: str, *parts: object, **fields: object) -> dict:
    content = {"content_type": "text", "parts": list(parts)}
    return {"author": {"role": role}, "create_time": MAY_2023, "content": content, **fields}


def chatgpt_chat(*messages: object, id: str = "chat-1", title: str | None = "Trip", **fields: object) -> dict:
    mapping = {"n0": {"parent": None, "message": None}}
    for number, message in enumerate(messages, 1):
        mapping[f"n{number}"] = {"parent": f"n{number - 1}", "message": message}
    return {"id": id, "title": title, "current_node": f"n{len(messages)}", "mapping": mapping, **fields}


def claude_chat(*messages: tuple[str, str]) -> dict:
    return {
        "uuid": "c1",
        "name": "Garden",
        "chat_messages": [
            {
                "uuid": f"m{number}",
                "sender": sender,
                "text": text,
                "content": [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": text}],
                "created_at": "2023-05-24T12:00:00Z",
            }
            for number, (sender, text) in enumerate(messages)
        ],
    }


def enex(*notes: str) -> str:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<!DOCTYPE en-export SYSTEM "http://xml.evernote.com/pub/evernote-export4.dtd">\n'
        f'<en-export application="Evernote">\n{"".join(notes)}</en-export>\n'
    )


def enex_note(title: str, html: str, more: str = "", **files: bytes) -> str:
    resources = "".join(
        f'<resource><data encoding="base64">\n{base64.encodebytes(data).decode()}</data>'
        f"<mime>application/pdf</mime><resource-attributes><file-name>{name}.pdf</file-name>"
        "</resource-attributes></resource>"
        for name, data in files.items()
    )
    return (
        f"<note><title>{title}</title><created>20230524T120000Z</created>\n"
        '<content><![CDATA[<?xml version="1.0"?><!DOCTYPE en-note SYSTEM "enml2.dtd">'
        f"<en-note>{html}</en-note>]]></content>{more}{resources}</note>\n"
    )


def tarred(files: dict[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()
