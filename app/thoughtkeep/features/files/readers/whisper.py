"""Whisper on CTranslate2, for half a minute of sound at a time."""

import zlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from tokenizers import Tokenizer

from thoughtkeep.core.inference.prepared import TOKENIZER
from thoughtkeep.features.files.readers import THREADS
from thoughtkeep.features.files.readers.ffmpeg import RATE, Samples
from thoughtkeep.features.files.readers.findings import NotReady

# The model was trained with these.
WINDOW = 30 * RATE
FRAME = 400
HOP = 160
TIMESTAMP = 320

BEAMS = 5
# Told the wrong language, Whisper translates. So one that it is this sure of wins over the account's.
SURE_OF_LANGUAGE = 0.8
# Whisper makes words of silence and of noise. A voice rises above the quiet between its syllables.
VOICE_BAND = slice(5, 100)  # 200 to 4,000 Hz
VOICE_RISE = 10 ** (6 / 10)
LEAST_POWER = 1e-4
LEAST_VOICED_FRAMES = 12
LEAD_IN = RATE // 2
# Words are dropped where the model doubts that anyone speaks, unless it is sure of them.
LIKELY_NO_SPEECH = 0.5
SURE_OF_WORDS = -0.5
LOOPING_COMPRESSION = 2.4


class Segment(NamedTuple):
    """Its start and end count samples."""

    text: str
    start: int
    end: int


def hear(folder: Path, samples: Samples, language: str) -> tuple[list[Segment], int]:
    """What is said in the first window of `samples`, and the sample from which to go on."""
    window = samples[:WINDOW]
    power = _power(window)
    voiced = _voiced(power[: len(window) // HOP])
    if voiced.sum() < LEAST_VOICED_FRAMES:
        return [], len(window) - (LEAD_IN if len(samples) > WINDOW else 0)
    if (quiet := int(voiced.argmax()) * HOP - LEAD_IN) > RATE:
        return [], quiet  # The model would time the first words from the start of the silence.
    segments = _segments(folder, power, language)
    used = len(window)
    if len(segments) > 1 and len(samples) > WINDOW and voiced[-LEAD_IN // HOP :].any():
        used = segments.pop().start  # The window may have cut it in the middle of a word.
    elif segments and voiced[(segments[-1].end + LEAD_IN) // HOP :].sum() >= LEAST_VOICED_FRAMES:
        used = segments[-1].end  # The model stopped early, as it does at a pause.
    heard = [each for each in segments if voiced[each.start // HOP : (each.end + LEAD_IN) // HOP].any()]
    return heard, min(max(used, RATE), len(window))


def _segments(folder: Path, power: Samples, language: str) -> list[Segment]:
    model, tokenizer = _load(folder)
    encoded = model.encode(ctranslate2.StorageView.from_array(_log_mel(power, model.n_mels)[None]))
    chances = dict(model.detect_language(encoded)[0])
    likeliest, spoken = max(chances, key=chances.__getitem__), f"<|{language}|>"
    if spoken not in chances or chances[likeliest] > SURE_OF_LANGUAGE:
        spoken = likeliest
    prompt = [[tokenizer.token_to_id(each) for each in ("<|startoftranscript|>", spoken, "<|transcribe|>")]]
    for unrepeated in (0, 3):
        (result,) = model.generate(
            encoded,
            prompt,
            beam_size=BEAMS,
            no_repeat_ngram_size=unrepeated,
            return_scores=True,
            return_no_speech_prob=True,
        )
        if result.no_speech_prob > LIKELY_NO_SPEECH and result.scores[0] < SURE_OF_WORDS:
            return []
        segments = _timed(result.sequences_ids[0], tokenizer)
        words = " ".join(each.text for each in segments).encode()
        if len(words) < LOOPING_COMPRESSION * len(zlib.compress(words)):
            break
    return segments


def _timed(tokens: list[int], tokenizer: Tokenizer) -> list[Segment]:
    """The words between each two timestamps."""
    last_marker = tokenizer.token_to_id("<|notimestamps|>")
    assert last_marker is not None
    zero = last_marker + 1
    segments, start = [], 0
    words: list[int] = []
    for token in [*tokens, zero + WINDOW // TIMESTAMP]:
        if token < zero:
            words.append(token)
            continue
        end, text = (token - zero) * TIMESTAMP, tokenizer.decode(words).strip()
        if any(character.isalnum() for character in text):
            segments.append(Segment(text, start, end))
        start, words = end, []
    return segments


@cache
def _load(folder: Path) -> tuple[Any, Tokenizer]:
    try:
        model = ctranslate2.models.Whisper(str(folder), compute_type="auto", intra_threads=THREADS)
    except RuntimeError:
        raise NotReady(f"The speech model cannot be read. Delete {folder} to prepare it anew.") from None
    return model, Tokenizer.from_file(str(folder / TOKENIZER))


def _power(window: Samples) -> Samples:
    """The spectrum of each frame, with silence added up to a whole window."""
    padded = np.pad(np.pad(window, (0, WINDOW - len(window))), FRAME // 2, mode="reflect")
    frames = sliding_window_view(padded, FRAME)[::HOP][:-1] * np.hanning(FRAME + 1)[:-1]
    return (np.abs(np.fft.rfft(frames)) ** 2).astype(np.float32)


def _voiced(power: Samples) -> NDArray[np.bool_]:
    loudness = power[:, VOICE_BAND].sum(axis=1)
    floor = float(np.percentile(loudness, 10)) if len(loudness) else 0
    return np.asarray(loudness > max(floor * VOICE_RISE, LEAST_POWER))


def _log_mel(power: Samples, bands: int) -> Samples:
    # Not `@`, whose threads would go on spinning beside the model's.
    levels = np.log10(np.maximum(np.einsum("bf,tf->bt", _mel_filters(bands), power), 1e-10))
    return np.ascontiguousarray((np.maximum(levels, levels.max() - 8) + 4) / 4, np.float32)


@cache
def _mel_filters(bands: int) -> Samples:
    """Triangles of equal area on Slaney's scale, which is linear up to 1,000 Hz, its 15th step."""
    ratio = 6.4 ** (1 / 27)
    steps = np.linspace(0, 15 + np.log(RATE / 2 / 1_000) / np.log(ratio), bands + 2)
    edges = np.where(steps < 15, steps * 1_000 / 15, 1_000 * ratio ** (steps - 15))
    hertz = np.fft.rfftfreq(FRAME, 1 / RATE)
    corners = sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, each, [0, 2 / (each[2] - each[0]), 0]) for each in corners], np.float32)
