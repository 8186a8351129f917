"""Time to searchable, finding mixed files, a large upload, recall under load, and memory."""

import hashlib
import io
import os
import random
import re
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from statistics import fmean

from evals.figures import Figure, figures_of
from evals.files import making, mixed
from evals.measure import Timings, memory_mb, percentile
from evals.server import OwnServer
from evals.user import Refused, User
from thoughtkeep.core.inference.embedder import Embedder
from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.settings import Settings
from thoughtkeep.features.files import readers
from thoughtkeep.features.files.media_types import sniff
from thoughtkeep.features.files.readers.findings import Request, Text
from thoughtkeep.memory.index.embed import PASSAGE_OVERLAP, PASSAGE_TOKENS

OURS, BARE = "thoughtkeep", "bare"
RECOGNISED = ("voice", "photo", "scan")
WORDS_ON_A_PAGE = 300
PAUSE_SECONDS = 0.15
SAMPLE_SECONDS = 0.02


def files_figures(server: OwnServer, smallest: bool) -> Iterator[Figure]:
    """`smallest` only shows that the benchmark works."""
    server.wait_for_models()
    user, other = server.user("files"), server.user("timed")
    user.capture_many([{"text": text} for text in mixed.notes()[: 10 if smallest else None]])
    user.drain()
    samples = list(mixed.samples(smallest))
    for sample in samples[:3]:
        user.recall(sample.question)
    before = memory_mb(server.process.pid)
    yield from _transfer(other, server.process.pid, 5 if smallest else 200)
    yield from _mixed(user, samples)
    yield from _searchable(other, smallest)
    memory = {"before_any_file_mb": before, "after_all_files_mb": memory_mb(server.process.pid)}
    yield from figures_of(OURS, "idle server", memory)


def _mixed(user: User, samples: Sequence[mixed.Sample]) -> Iterator[Figure]:
    questions, idle, busy = cycle(each.question for each in samples), Timings(), Timings()

    def ask(timings: Timings) -> None:
        with timings.timing():
            user.recall(next(questions), mode="fast")
        time.sleep(PAUSE_SECONDS)

    ids = [_send(user, each.name, each.data) for each in samples]
    ask(busy)
    while user.status()["pending"]:
        ask(busy)
    # Afterwards, so that the store is no smaller than it was under load.
    for _ in samples:
        ask(idle)
    ratio = percentile(busy.ms, 0.5) / percentile(idle.ms, 0.5)
    yield from figures_of(
        OURS, "fast recall", idle.figures("idle") | busy.figures("reading") | {"ratio": ratio}
    )

    found, texts = defaultdict(list), defaultdict(list)
    for sample, thought_id in zip(samples, ids, strict=True):
        first = [each["id"] for each in user.recall(sample.question, limit=3)["results"]]
        for case in ("all files", sample.kind):
            found[case].append(thought_id in first)
        texts[sample.kind].append((sample.text, _text_read(user, thought_id)))
    for case, marks in found.items():
        yield from figures_of(OURS, case, {"files": len(marks), "in_first_three": fmean(marks)})
    for kind in RECOGNISED:
        yield from figures_of(OURS, kind, error_rates(texts[kind]))


def error_rates(pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    """Over pairs of the true text and what was read, with no regard to case and punctuation."""
    words = [[re.findall(r"\w+", text.casefold()) for text in pair] for pair in pairs]
    characters = [[" ".join(text) for text in pair] for pair in words]
    return {
        f"{name}_error_rate": sum(_edits(*pair) for pair in units) / sum(len(true) for true, _ in units)
        for name, units in (("word", words), ("character", characters))
    }


def _edits(true: Sequence[str], read: Sequence[str]) -> int:
    row = list(range(len(read) + 1))
    for wanted in true:
        above, row = row, [row[0] + 1]
        for index, given in enumerate(read):
            row.append(min(row[-1] + 1, above[index + 1] + 1, above[index] + (wanted != given)))
    return row[-1]


def _searchable(user: User, smallest: bool) -> Iterator[Figure]:
    models = Models(Settings(rerank_model="off", entity_model="off", gist_model="off"))
    models.start()
    models.wait()
    embedder = models.embedder("en")
    if embedder is None:
        raise RuntimeError(" ".join(models.degraded("en")))
    for case, name, small, large in _timed_files(smallest):
        first = _until_searchable(user, name, small)
        ours = _until_searchable(user, name, large)
        _bare(embedder, name, small)
        bare = _bare(embedder, name, large)
        yield from figures_of(BARE, case, {"seconds": bare})
        yield from figures_of(OURS, case, {"seconds": ours, "ratio": ours / bare, "warm_up_seconds": first})
    models.close()


def _timed_files(smallest: bool) -> list[tuple[str, str, bytes, bytes]]:
    """For each case a name, a small file that loads the reader, and the file that is timed."""
    seconds, pages, size = (3, 2, (800, 600)) if smallest else (30, 100, (4032, 3024))
    said = [text for kind, text, _ in mixed.rows() if kind == "voice"]
    notes = [mixed.speech(text) for text in ("Buy some milk.", " ".join(said[: 1 if smallest else 7]))]
    voices = [making.recording(each, "webm", "-t", str(seconds)) for each in notes]
    label = "\n".join([text for kind, text, _ in mixed.rows() if kind == "photo"][:2])
    photos = [making.sheet("Some text"), making.worn(making.sheet(label, size, 45), 4, random.Random(0))]
    words = " ".join(mixed.notes()).split()
    prose = cycle(words)
    book = [f"Page {page}. {' '.join(islice(prose, WORDS_ON_A_PAGE))}" for page in range(pages)]
    return [
        (f"{seconds} s voice note", "voice.webm", *voices),
        (f"{size[0]} x {size[1]} photo", "photo.jpg", *map(making.held_upright, photos)),
        (f"{pages}-page PDF", "book.pdf", making.pdf(["Some text"]), making.pdf(book)),
    ]


def _until_searchable(user: User, name: str, data: bytes) -> float:
    start = time.perf_counter()
    thought_id = _send(user, name, data)
    while user.call("GET", f"/api/thoughts/{thought_id}")["file"]["state"] == "reading":
        time.sleep(0.1)
    user.drain("pending_embedding", every=0.1)
    seconds = time.perf_counter() - start
    if not _text_read(user, thought_id):
        raise Refused(f"Nothing was read from {name}.")
    user.drain(every=0.1)
    return seconds


def _bare(embedder: Embedder, name: str, data: bytes) -> float:
    """The seconds that the reader and the embedder take in this process, with nothing around them."""
    settings = Settings()
    limits = ("pages", "pixels", "seconds", "characters")
    request = Request(
        name=name,
        media_type=sniff(data, name),
        size=len(data),
        language="en",
        cache_dir=settings.cache_dir,
        speech_model=settings.speech_model,
        **{f"max_{limit}": getattr(settings, f"max_file_{limit}") for limit in limits},
    )
    start = time.perf_counter()
    texts = [each.text for each in readers.read(io.BytesIO(data), request) if isinstance(each, Text)]
    embedder.embed_passages(
        [text[a:b] for text in texts for a, b in embedder.split(text, PASSAGE_TOKENS, PASSAGE_OVERLAP)]
    )
    return time.perf_counter() - start


def _transfer(user: User, pid: int, mebibytes: int) -> Iterator[Figure]:
    sizes, done = [memory_mb(pid)], threading.Event()

    def sample() -> None:
        while not done.wait(SAMPLE_SECONDS):
            sizes.append(memory_mb(pid))

    with tempfile.TemporaryFile() as file:
        sent, received = hashlib.sha256(), hashlib.sha256()
        start = time.perf_counter()
        for _ in range(mebibytes):
            file.write(block := bytes(8) + os.urandom(2**20 - 8))
            sent.update(block)
        file.flush()
        os.fsync(file.fileno())
        file.seek(0)
        written = time.perf_counter()
        threading.Thread(target=sample, daemon=True).start()
        reply = user.client.post("/api/files", files={"file": ("large.bin", file)}).raise_for_status()
        uploaded = time.perf_counter()
    with user.client.stream("GET", f"/api/thoughts/{reply.json()['id']}/file") as download:
        for block in download.iter_bytes():
            received.update(block)
    seconds = {"upload_seconds": uploaded - written, "download_seconds": time.perf_counter() - uploaded}
    done.set()
    if sent.digest() != received.digest():
        raise Refused("The download differs from the upload.")
    yield from figures_of(OURS, f"{mebibytes} MiB", seconds | {"added_memory_mb": max(sizes) - sizes[0]})
    yield from figures_of(BARE, f"{mebibytes} MiB", {"upload_seconds": written - start})


def _send(user: User, name: str, data: bytes) -> str:
    return str(user.client.post("/api/files", files={"file": (name, data)}).raise_for_status().json()["id"])


def _text_read(user: User, thought_id: str) -> str:
    if problem := user.call("GET", f"/api/thoughts/{thought_id}")["file"]["problem"]:
        raise Refused(f"A file was not read: {problem}")
    sections = user.call("GET", f"/api/thoughts/{thought_id}/contents")["sections"]
    return " ".join(each["text"] for each in sections)
