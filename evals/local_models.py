"""What the local models cost in memory, and how a backlog slows a query: python -m evals.local_models"""

import os
import statistics
import threading
import time

from evals.measure import memory_mb
from thoughtkeep.core.inference.embedder import Embedder
from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.settings import load_settings

QUERY = "When did Priya say that the new contract starts?"
PASSAGE = "Priya Raman is flying to Lisbon on Tuesday to meet the team from Acme about the new contract. "
QUERIES = 200
PAUSE_SECONDS = 0.02


def query_ms(embedder: Embedder) -> float:
    """The median time to embed a query, with a pause between two as between requests."""
    times = []
    for _ in range(QUERIES):
        time.sleep(PAUSE_SECONDS)
        began = time.perf_counter()
        embedder.embed_query(QUERY)
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)


def query_ms_under_backlog(embedder: Embedder) -> float:
    """The same, while passages are embedded on every core."""
    done = threading.Event()

    def backlog() -> None:
        while not done.is_set():
            embedder.embed_passages([PASSAGE * 2] * 64)

    thread = threading.Thread(target=backlog)
    thread.start()
    try:
        return query_ms(embedder)
    finally:
        done.set()
        thread.join()


def main() -> None:
    """Print the figures."""
    before = memory_mb(os.getpid())
    models = Models(load_settings())
    models.start()
    models.wait()
    embedder, reranker, tagger = models.embedder("en"), models.reranker(), models.tagger()
    if not (embedder and reranker and tagger):
        raise SystemExit(f"All three English models are needed. {models.degraded('en')}")
    print(f"English models, loaded: {memory_mb(os.getpid()) - before:.0f} MB")
    print(f"A query, idle: {query_ms(embedder):.1f} ms")
    print(f"A query, under a backlog: {query_ms_under_backlog(embedder):.1f} ms")
    embedder.embed_passages([PASSAGE * 30] * 8, tokens=True)
    reranker.score(QUERY, [PASSAGE * 10] * 20)
    tagger.tag([PASSAGE * 30] * 4)
    used = memory_mb(os.getpid())
    print(f"English models, after long inputs: {used - before:.0f} MB")
    models.wait("de")
    print(f"The multilingual model adds: {memory_mb(os.getpid()) - used:.0f} MB")


if __name__ == "__main__":
    main()
