"""The commit at which each default model is downloaded.

Stored vectors and trained weights hold for these very files, whatever the hub's `main` becomes.
"""

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MS_MARCO = "cross-encoder/ms-marco-MiniLM-L6-v2"
GRANITE = "ibm-granite/granite-embedding-97m-multilingual-r2"

REVISIONS = {
    MS_MARCO: "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    GRANITE: "d0638e6c9b1f30388df3fd3187951b547c422883",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
ADAPTED = {"english": MINILM, "multilingual": GRANITE, "reranker": MS_MARCO}
"""The model that each file of `adapters/` was trained on."""
