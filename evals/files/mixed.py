"""The mixed files: each is made from a model-written text, and has a question that it answers."""

import io
import json
import random
import subprocess
import wave
from collections.abc import Iterator
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download

from evals.files import making

TEXTS = Path(__file__).with_name("texts.txt")
LIFE = Path(__file__).parents[2] / "training/lives/renovation-cork.txt"
VOICES = "rhasspy/piper-voices"
VOICES_REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
NOISE_DECIBELS = -20
PICTURE_FORMATS = ("JPEG", "WEBP", "PNG")


class Sample(NamedTuple):
    kind: str
    name: str
    data: bytes
    text: str
    question: str


def notes() -> list[str]:
    """The life's typed notes."""
    return [line.split("|", 3)[3] for line in LIFE.read_text().splitlines() if line[:1].isdigit()]


def rows() -> list[list[str]]:
    """Kind, text and question."""
    lines = TEXTS.read_text().splitlines()
    return [line.replace("//", "\n").split("|") for line in lines if not line.startswith("#")]


def samples(smallest: bool) -> Iterator[Sample]:
    """All, or the first of each kind. A name says nothing of what is in its file."""
    chance, sounds, pictures = random.Random(0), cycle(making.CODECS), cycle(PICTURE_FORMATS)
    seen = set()
    for number, (kind, text, question) in enumerate(rows()):
        if smallest and kind in seen:
            continue
        seen.add(kind)
        if kind == "voice":
            suffix = next(sounds)
            data = making.recording(speech(text), suffix)
        elif kind == "photo":
            suffix = next(pictures)
            data = making.held_upright(making.worn(making.sheet(text, (1024, 768)), 8, chance), suffix)
        else:
            suffix, data = _document(kind, text, chance)
        yield Sample(kind, f"{number:04}.{suffix.lower()}", data, text, question)


def _document(kind: str, text: str, chance: random.Random) -> tuple[str, bytes]:
    title, *rest = text.splitlines()
    if kind == "scan":
        return "pdf", making.saved(making.worn(making.sheet(text, (1240, 1754), 70), 2, chance), "PDF")
    letter = making.mail(title, "\n".join(rest))
    covering = making.mail("Document", "Please see the attachment.", [("1.pdf", making.pdf([text]))])
    return {
        "pdf": ("pdf", making.pdf(text.splitlines())),
        "docx": ("docx", making.docx(text)),
        "html": ("html", making.web_page(text).encode()),
        "eml": ("eml", bytes(letter)),
        "attached": ("eml", bytes(covering)),
        "mbox": ("mbox", making.mbox(making.mail("Newsletter", "Nothing new this week."), letter)),
    }[kind]


def speech(text: str) -> bytes:
    """A WAV file of a Piper voice, with hiss."""
    model, config = _voice()
    ids, pieces = config["phoneme_id_map"], []
    for clause in subprocess.check_output(
        ["espeak-ng", "-q", "--ipa", "-ven-us", text], text=True
    ).splitlines():
        sounds = [each for sound in f"^{clause.strip()}." if sound in ids for each in ids[sound] + ids["_"]]
        given = np.array([sounds + ids["$"]])
        scales = np.array([config["inference"][name] for name in ("noise_scale", "length_scale", "noise_w")])
        inputs = {
            "input": given,
            "input_lengths": np.array([given.size]),
            "scales": scales.astype(np.float32),
        }
        pieces.append(model.run(None, inputs)[0].ravel())
    voice = np.concatenate(pieces)
    voice += np.random.default_rng(0).normal(0, voice.std() * 10 ** (NOISE_DECIBELS / 20), len(voice))
    data = io.BytesIO()
    with wave.open(data, "wb") as sound:
        sound.setparams((1, 2, config["audio"]["sample_rate"], 0, "NONE", ""))
        sound.writeframes((voice / np.abs(voice).max() * 20_000).astype("<i2").tobytes())
    return data.getvalue()


@cache
def _voice() -> tuple[Any, dict[str, Any]]:
    model, config = (hf_hub_download(VOICES, VOICE + end, revision=VOICES_REVISION) for end in ("", ".json"))
    onnxruntime.set_seed(0)
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options), json.loads(Path(config).read_bytes())
