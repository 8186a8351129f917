"""Large JSON, read and written in short steps. The usual calls hold the GIL from start to end."""

import json
import json.scanner
from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import BaseModel
from pydantic_core import to_json

from thoughtkeep.core.errors import Invalid, TooLarge

STEP = 200_000
"""Bytes or characters that one call gets through in about a millisecond."""
# Turning digits into an integer takes quadratic time.
MAX_DIGITS = 400
_CHARACTERS_A_VALUE = 20
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


def check_shape(document: bytes, *, max_depth: int, max_values: int) -> None:
    """Refuse a document that would cost a parser more than its bytes suggest, without parsing it."""
    if len(document) < min(MAX_DIGITS * 10, max_values) and (
        document.count(b"[") + document.count(b"{") <= max_depth
    ):
        return
    depth = values = 0
    for structure in _outside_strings(document):
        marks = np.frombuffer(structure, np.uint8)
        opens = (marks == ord("[")) | (marks == ord("{"))
        depths = depth + np.cumsum(opens.astype(np.int8) - ((marks == ord("]")) | (marks == ord("}"))))
        depth = int(depths[-1])
        values += int(opens.sum()) + structure.count(b",")
        if depths.max() > max_depth:
            raise Invalid(f"The JSON is nested deeper than the limit of {max_depth} levels.", code="too_deep")
        if values > max_values:
            raise TooLarge(
                f"The JSON holds more than the limit of {max_values:,} values. Send less at once.",
                code="too_many_values",
            )
        if b"0" * (MAX_DIGITS + 1) in structure.translate(_DIGITS_AS_ZERO):
            raise Invalid(f"A number in the JSON is over the limit of {MAX_DIGITS} digits.")


def _outside_strings(document: bytes) -> Iterator[bytes]:
    in_string, unfinished = False, b""
    for start in range(0, len(document), STEP):
        piece = (unfinished + document[start : start + STEP]).replace(b"\\\\", b"").replace(b'\\"', b"")
        unfinished = b"\\" if piece.endswith(b"\\") else b""
        marks = np.frombuffer(piece, np.uint8)
        quotes = marks == ord('"')
        inside = np.logical_xor.accumulate(quotes) ^ in_string
        in_string = bool(inside[-1]) if piece else in_string
        if structure := marks[~(quotes | inside)].tobytes():
            yield structure


def read_in_steps(text: str) -> Any:
    """As `json.loads`, with the scanner that is written in Python, which lets other threads run."""
    decoder: Any = json.JSONDecoder()
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder.decode(text)


def is_large(value: object) -> bool:
    """Whether writing this would take more than a step."""
    left, waiting = STEP, [value]
    while waiting and left > 0:
        each = waiting.pop()
        if isinstance(each, str):
            left -= len(each)
        elif isinstance(each, list | dict | BaseModel):
            parts = vars(each) if isinstance(each, BaseModel) else each
            left -= _CHARACTERS_A_VALUE * len(parts)
            waiting += parts.values() if isinstance(parts, dict) else parts
    return left <= 0


def write_in_steps(value: Any) -> Iterator[bytes]:
    """Pieces of the JSON of plain data, such as a model's dump."""
    if not is_large(value):
        yield to_json(value, inf_nan_mode="null")
    elif isinstance(value, str):
        yield b'"'
        yield from (to_json(value[start : start + STEP])[1:-1] for start in range(0, len(value), STEP))
        yield b'"'
    elif isinstance(value, dict):
        for number, (key, each) in enumerate(value.items()):
            yield (b"," if number else b"{") + to_json(key) + b":"
            yield from write_in_steps(each)
        yield b"}"
    else:
        for number, each in enumerate(value):
            yield b"," if number else b"["
            yield from write_in_steps(each)
        yield b"]"
