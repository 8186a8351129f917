"""What is said in a recording, with its times."""

from collections.abc import Iterator
from contextlib import closing
from typing import BinaryIO

import numpy as np

from thoughtkeep.features.files.readers import whisper
from thoughtkeep.features.files.readers.ffmpeg import RATE, samples_of
from thoughtkeep.features.files.readers.findings import About, Finding, Progress, Request, Text, Unreadable
from thoughtkeep.features.files.readers.whisper_folder import prepared


def read(stream: BinaryIO, request: Request) -> Iterator[Finding]:
    # What a browser records does not say how long it is, so it is decoded once to count.
    seconds = sum(len(block) for block in samples_of(stream, request.max_seconds + 1)) / RATE
    is_too_long = seconds > request.max_seconds
    if not is_too_long:
        yield About(seconds=seconds)
    folder = yield from prepared(request.speech_model, request.cache_dir)
    held, start = np.empty(0, np.float32), 0
    with closing(samples_of(stream, request.max_seconds)) as blocks:
        while True:
            while len(held) <= whisper.WINDOW and (block := next(blocks, None)) is not None:
                held = np.concatenate([held, block])
            if not len(held):
                break
            segments, used = whisper.hear(folder, held, request.language)
            for segment in segments:
                yield Text(text=segment.text, seconds=round((start + segment.start) / RATE, 2))
            held, start = held[used:], start + used
            yield Progress(share=start / RATE / seconds)
    if is_too_long:
        raise Unreadable(
            f"It is longer than the limit of {request.max_seconds:,} seconds, and the rest was not read. "
            "Split it."
        )
