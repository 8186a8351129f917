"""Seeded damage to a text, to bytes, to JSON and to the files of an archive."""

import json
import random
from collections.abc import Mapping
from typing import Any

PIECES = [
    *"\0\n\t \"'`\\/.,:;=-_#*[]{}()<>|$%@09aZİß銀\u0301\u200d\u202e\ufeff😀٣²",
    *("---\n", "```", "[[", "]]", "://", "\r\n", "null", "[]", "{}", "1e999", "-1", "9" * 30, "9" * 5_000),
    *(
        "next ",
        "last ",
        " ago",
        "in 99999 years",
        "31 February",
        "0000-00-00",
        "9999-12-31",
        "24:60",
        "Friday ",
    ),
    *("password=", "api_key: ", "eyJ", "-----BEGIN ", "morgen ", "1.", "a.", "a b ", "# a\n", "may "),
]
MARKUP = [
    "<",
    "</",
    "<!--",
    "<![CDATA[",
    "]]>",
    "&#0;",
    "&#xD800;",
    "&#99999999;",
    "&x;",
    "=?",
    "![[",
    "](",
    "%00",
]
VALUES: list[Any] = [
    *(None, True, 0, -1, 1.5, 1e308, float("nan"), 2**63, -(10**18), "", " ", "\0", "\ud83d", "x" * 5_000),
    *("0001-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00", "../..", [], [None], [[]], [{}], {}, {"": []}),
    json.loads("[" * 60 + "]" * 60),
]


def mutated_text(chance: random.Random, text: str) -> str:
    for _ in range(chance.randint(1, 6)):
        at = chance.randint(0, len(text))
        text = text[:at] + chance.choice(PIECES + MARKUP) + text[at + chance.choice((0, 0, 1, 5)) :]
    return text


def mutated_bytes(chance: random.Random, data: bytes) -> bytes:
    """Most formats keep their sizes and counts near the start."""
    damaged = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, min(len(damaged), chance.choice((64, 512, len(damaged)))))
        end = at + chance.choice((1, 1, 2, 4, 40))
        ways = (chance.randbytes(end - at), b"\xff" * (end - at), bytes(end - at), b"", damaged[at:end] * 3)
        damaged[at:end] = chance.choice(ways)
    return bytes(damaged[: chance.randint(0, len(damaged))] if chance.random() < 0.1 else damaged)


def mutated_json(chance: random.Random, value: Any) -> Any:
    """A copy that is still JSON, with one or two of its values gone, or of another kind or size."""
    root = [json.loads(json.dumps(value))]
    for _ in range(chance.randint(1, 2)):
        holder, key = chance.choice(_places(root))
        if isinstance(holder[key], str) and chance.random() < 0.4:
            holder[key] = mutated_text(chance, holder[key])
        elif holder is not root and chance.random() < 0.2:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(chance.choice(VALUES)))
    return root[0]


def as_bytes(name: str, content: Any) -> bytes:
    """A sample as its file holds it."""
    if not isinstance(content, str | bytes):
        is_lines = name.endswith(".jsonl") and isinstance(content, list)
        content = "\n".join(map(json.dumps, content)) if is_lines else json.dumps(content)
    return content.encode(errors="surrogatepass") if isinstance(content, str) else content


def mutated(chance: random.Random, name: str, content: Any) -> bytes:
    """Mostly in a way that gets past the first check of its format."""
    if isinstance(content, bytes) or chance.random() < 0.15:
        return mutated_bytes(chance, as_bytes(name, content))
    if isinstance(content, str) or chance.random() < 0.15:
        text = mutated_text(chance, as_bytes(name, content).decode())
        return text.encode("utf-16" if chance.random() < 0.1 else "utf-8")
    return as_bytes(name, mutated_json(chance, content))


def mutated_files(chance: random.Random, files: Mapping[str, Any]) -> dict[str, str | bytes]:
    """One of them is damaged, or has another name."""
    changed: dict[str, str | bytes] = {name: as_bytes(name, content) for name, content in files.items()}
    name = chance.choice([name for name in files if not isinstance(files[name], bytes)] or list(files))
    if chance.random() < 0.1:
        changed["a" + mutated_text(chance, name)] = changed.pop(name)
    else:
        changed[name] = mutated(chance, name, files[name])
    return changed


def _places(holder: Any) -> list[tuple[Any, Any]]:
    keys = holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ()
    return [place for key in keys for place in ((holder, key), *_places(holder[key]))]
