"""What both peers run on: a stock Postgres, the same models, and no way out of the machine."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from evals.server import free_port

EMBEDDING_MODEL = "intfloat/e5-small-v2"
RERANK_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
# Both peers report usage or look for updates unless told not to.
QUIET = {
    "MEM0_TELEMETRY": "False",
    "HINDSIGHT_API_OTEL_TRACES_ENABLED": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}
# e5 needs its prefixes, and Hindsight applies only those that a model's folder declares.
FETCH_MODELS = """
import sys, sentence_transformers as st
embedder, reranker, folder = sys.argv[1:]
st.CrossEncoder(reranker)
st.SentenceTransformer(embedder, prompts={"query": "query: ", "document": "passage: "}).save(folder)
"""


@dataclass(frozen=True)
class Stage:
    """A peer's programs, embedding model, scratch folder, database and environment."""

    bin: Path
    embedder: Path
    scratch: Path
    database_url: str
    env: dict[str, str]


@contextmanager
def stage(folder: Path, peer: str) -> Iterator[Stage]:
    """Set up for one peer. The models are fetched beforehand, so that the peer itself runs offline."""
    venv = folder.resolve() / peer
    if not venv.exists():
        raise FileNotFoundError(f"{peer} is not in {folder}. Run evals/peers/install.sh {folder}.")
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | QUIET
    if not (embedder := venv / "embedder").exists():
        fetch = [str(venv / "bin/python"), "-c", FETCH_MODELS, EMBEDDING_MODEL, RERANK_MODEL, str(embedder)]
        subprocess.run(fetch, env=env, check=True)
    with (
        tempfile.TemporaryDirectory(prefix=f"evals-{peer}-") as scratch,
        _postgres(folder.resolve() / "postgres/bin", Path(scratch)) as url,
    ):
        yield Stage(venv / "bin", embedder, Path(scratch), url, env | {"HF_HUB_OFFLINE": "1"})


@contextmanager
def _postgres(programs: Path, scratch: Path) -> Iterator[str]:
    """A throwaway cluster on loopback, with stock settings: its commits are as durable as ours."""
    user = "nobody" if os.geteuid() == 0 else None
    if user:
        shutil.chown(scratch, user)

    def run(program: str, *arguments: str) -> None:
        command = [str(programs / program), "-D", "cluster", *arguments]
        subprocess.run(command, user=user, cwd=scratch, check=True, stdout=subprocess.DEVNULL)

    port = free_port()
    run("initdb", "-U", "peer", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync")
    run("pg_ctl", "-l", "postgres.log", "-o", f"-p {port} -h 127.0.0.1 -k ''", "start")
    try:
        yield f"postgresql://peer@127.0.0.1:{port}/postgres"
    finally:
        run("pg_ctl", "-m", "fast", "stop")
