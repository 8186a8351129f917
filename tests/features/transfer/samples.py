"""Small files in the shapes that other products export."""

import io
import json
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
