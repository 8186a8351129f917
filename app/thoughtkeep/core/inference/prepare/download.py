"""Fetches a checkpoint from the model hub."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

from thoughtkeep.core.inference.prepared import WEIGHTS, ModelError
from thoughtkeep.core.inference.revisions import REVISIONS

SMALL_FILES = [
    "config.json",
    "config_sentence_transformers.json",
    "generation_config.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
]
PROGRESS_STEP = 10


def download(name: str, into: Path, report: Callable[[str], None]) -> Path:
    """Download the model `name`, reporting each tenth of its weights, and give its folder."""

    class Progress(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options |= {"file": io.StringIO(), "disable": False}
            super().__init__(*arguments, **options)  # type: ignore[no-untyped-call]
            self.reported = 0

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            percent = int(100 * self.n / self.total) if self.total else 0
            if percent >= self.reported + PROGRESS_STEP:
                self.reported = percent
                report(f"is downloading ({percent}% of {self.total / 1e6:.0f} MB)")

    report("is downloading")
    try:
        folder = Path(
            snapshot_download(name, revision=REVISIONS.get(name), cache_dir=into, allow_patterns=SMALL_FILES)
        )
        hf_hub_download(name, WEIGHTS, cache_dir=into, revision=folder.name, tqdm_class=Progress)
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's and the system's.
        raise ModelError(
            f"the download failed ({type(error).__name__}); check the network and the model's name, "
            "or name a local folder"
        ) from error
    return folder
