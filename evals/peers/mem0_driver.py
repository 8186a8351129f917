"""Runs in mem0's venv, where mem0 is a library: one JSON request a line in, one JSON reply a line out."""

import json
import sys

from mem0 import Memory
from mem0.utils.spacy_models import get_nlp_lemma

# mem0 reranks only what it would return, so it gets a longer list to choose from.
RERANKED = 50


def open_memory(database_url: str, embedding_model: str, rerank_model: str) -> Memory:
    """mem0 on pgvector, with local models."""
    memory = Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": embedding_model}},
            "reranker": {"provider": "sentence_transformer", "config": {"model": rerank_model}},
            "vector_store": {
                "provider": "pgvector",
                "config": {"connection_string": database_url, "embedding_model_dims": 384},
            },
            "llm": {"provider": "openai", "config": {"api_key": "unused"}},
            "history_db_path": "history.db",
        }
    )
    memory.llm = None  # The constructor insists on one. Any use of it now raises, and nothing goes out.
    if not get_nlp_lemma():
        raise RuntimeError("spaCy's model is missing, so mem0 would silently lose its keyword search.")
    # e5 needs its prefixes, for which mem0 has no setting.
    embed = memory.embedding_model.embed
    prefixes = {"search": "query: ", "add": "passage: "}
    memory.embedding_model.embed = lambda text, memory_action: embed(prefixes[memory_action] + text)
    return memory


def search(memory: Memory, owner: str, query: str, limit: int, rerank: bool) -> list[str]:
    """The ids of the best turns."""
    found = memory.search(
        query, filters={"user_id": owner}, top_k=RERANKED if rerank else limit, rerank=rerank
    )
    if rerank and not all(result["rerank_score"] for result in found["results"]):
        raise RuntimeError("mem0's reranker failed, and it fell back to the first order.")
    return [result["metadata"]["turn"] for result in found["results"][:limit]]


def store(memory: Memory, owner: str, turn: str, text: str, at: str) -> None:
    """Keep the text as it is, with no LLM."""
    memory.add(text, user_id=owner, infer=False, metadata={"turn": turn, "created_at": at})


if __name__ == "__main__":
    replies, sys.stdout = sys.stdout, sys.stderr
    opened = open_memory(*sys.argv[1:])
    for line in sys.stdin:
        action, arguments = json.loads(line)
        reply = {"search": search, "store": store}[action](opened, **arguments)
        print(json.dumps(reply), file=replies, flush=True)
    opened.vector_store.connection_pool.close()
