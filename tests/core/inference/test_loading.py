"""Downloading and preparing, with a tiny checkpoint and a hub of our own on loopback."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save_file

from thoughtkeep.core.inference import loading, prepared
from thoughtkeep.core.inference.encoder import Encoder
from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.inference.prepare import convert
from thoughtkeep.core.inference.revisions import REVISIONS
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.settings.models import ModelSettings

WIDTH = 32
COMMIT = "c" * 40


@pytest.fixture
def checkpoint(tmp_path):
    """A BERT of one layer, with random weights."""
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "to", "about", "."]
    random = np.random.default_rng(0)
    rows = {"word": len(words), "position": 64, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (count, WIDTH) for name, count in rows.items()}
    layer = "encoder.layer.0"
    dense = ["intermediate.dense", "output.dense", "attention.output.dense"]
    for name in dense + [f"attention.self.{part}" for part in ("query", "key", "value")]:
        shapes |= {f"{layer}.{name}.weight": (WIDTH, WIDTH), f"{layer}.{name}.bias": (WIDTH,)}
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{name}.LayerNorm.weight": (WIDTH,), f"{name}.LayerNorm.bias": (WIDTH,)}
    config = {"model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 64}
    folder = tmp_path / "tiny"
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.txt").write_text("\n".join(words))
    weights = {name: random.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / prepared.WEIGHTS)
    return folder


@pytest.fixture
def hub(checkpoint, monkeypatch):
    files = {path.name: path.read_bytes() for path in checkpoint.iterdir()}

    class Hub(BaseHTTPRequestHandler):
        up = True
        asked = 0

        def do_GET(self):
            Hub.asked += 1
            listing = [
                {"type": "file", "path": name, "size": len(files[name]), "oid": name} for name in files
            ]
            about = {"id": "acme/tiny", "sha": COMMIT, "siblings": [{"rfilename": name} for name in files]}
            described = json.dumps(listing if "/tree/" in self.path else about).encode()
            body = files.get(self.path.rpartition("/")[2], described)
            self.send_response(200 if Hub.up else 403)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever).start()
        yield Hub
        server.shutdown()


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Start models whose embedder is `source`, and wait for their first try."""
    started = []
    monkeypatch.delenv("THOUGHTKEEP_CACHE_DIR", raising=False)

    def start(source):
        off = {"rerank_model": "off", "entity_model": "off", "gist_model": "off"}
        models = Models(Settings(cache_dir=tmp_path / "cache", embedding_model=str(source), **off))
        started.append(models)
        models.start()
        models.wait()
        return models

    yield start
    for models in started:
        models.close()


def test_a_failed_download_is_reported_retried_and_then_never_needed_again(hub, start, monkeypatch, caplog):
    monkeypatch.setattr(loading, "FIRST_RETRY_SECONDS", 0.5)
    caplog.set_level("INFO", "thoughtkeep.core.inference")
    hub.up = False
    models = start("acme/tiny")
    assert (models.embedder("en"), models.loading("en")) == (None, False)
    assert "the download failed" in models.degraded("en")[0]

    hub.up = True
    models._english._thread.join()
    assert (models.embedder("en").name, models.degraded("en")) == ("acme/tiny", [])
    assert "is downloading (100% of" in caplog.text

    hub.asked = 0
    assert start("acme/tiny").embedder("en").embed_query("the").vector.shape == (WIDTH,)
    assert hub.asked == 0


def test_a_folder_is_a_model_and_is_dropped_where_it_computes_wrongly(checkpoint, start):
    embedder = start(checkpoint).embedder("en")
    assert embedder.name.startswith("tiny@")
    assert embedder._encoder.manifest.precision == "int8"

    folder = embedder._encoder.folder
    np.save(folder / prepared.REFERENCE, -np.load(folder / prepared.REFERENCE))
    assert "wrong results on this processor" in start(checkpoint).degraded("en")[0]
    assert not folder.exists()


def test_a_model_that_quantising_spoils_stays_in_float(checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(convert, "AGREEMENT_MARGIN", 1)
    convert.convert(str(checkpoint), checkpoint, tmp_path)
    encoder = Encoder(tmp_path)
    assert (encoder.manifest.precision, encoder.agreement()) == ("float32", pytest.approx(1))


def test_a_folder_that_cannot_be_used_says_why(checkpoint, start):
    assert "has no model.safetensors" in start(checkpoint / "missing").degraded("en")[0]
    (checkpoint / "config.json").write_text('{"model_type": "mpnet"}')
    assert "its architecture is mpnet" in start(checkpoint).degraded("en")[0]


def test_every_default_model_is_pinned_to_a_commit():
    defaults = {field.default for field in ModelSettings.model_fields.values()}
    defaults |= {
        Settings.model_fields["speech_model"].default,
        "openai/whisper-small",
    }  # The manual names it.
    assert {name for name, commit in REVISIONS.items() if re.fullmatch("[0-9a-f]{40}", commit)} == defaults
