"""The real models, as the server loads them."""

import asyncio
import threading
from itertools import pairwise

import numpy as np
import pytest

from thoughtkeep.core.inference import encoder


@pytest.fixture
def embedder(runtime):
    return runtime.models.embedder("en")


def closest(embedder, query, passages):
    vectors = np.array([each.vector for each in embedder.embed_passages(passages)])
    return passages[int((vectors @ embedder.embed_query(query).vector).argmax())]


def test_a_question_is_closest_to_its_answer(runtime, embedder):
    passages = ["The build fails on Python 3.9", "My tooth is being filled on Monday", "Buy oat milk"]
    assert closest(embedder, "dentist appointment", passages) == passages[1]
    assert (embedder.name, embedder.dimensions) == (runtime.models.embedder_name("en"), 384)


async def test_another_language_gets_the_multilingual_model(runtime):
    await asyncio.to_thread(runtime.models.wait, "de")
    embedder = runtime.models.embedder("de")
    passages = ["Ich muss noch Milch kaufen", "Am Montag bekomme ich eine Füllung in den Backenzahn"]
    assert "multilingual" in embedder.name
    assert closest(embedder, "Termin beim Zahnarzt", passages) == passages[1]
    padded = embedder.embed_passages(passages)[0].vector
    assert padded @ embedder.embed_passages(passages[:1])[0].vector > 0.99


def test_tokens_point_into_the_text_and_markers_stay_text(embedder):
    text = "Café [SEP] open"
    (tokens,) = (each.tokens for each in embedder.embed_passages([text], tokens=True))
    assert [text[start:end] for start, end in tokens.offsets] == ["Café", "[", "SEP", "]", "open"]
    assert tokens.vectors.shape == (5, 384)


@pytest.mark.parametrize("text", ["", " ", "\0", "\ud83d", "word " * 2_000], ids=range(5))
def test_any_text_has_a_unit_vector(embedder, text):
    assert np.linalg.norm(embedder.embed_query(text, tokens=True).vector) == pytest.approx(1, abs=1e-4)


def test_passages_cover_a_long_text_and_end_with_sentences(embedder):
    text = " ".join(f"Sentence number {number} is about the garden." for number in range(200))
    ranges = embedder.split(text, 64, overlap=12)
    assert (ranges[0][0], ranges[-1][1]) == (0, len(text))
    assert all(start < end for (_, end), (start, _) in pairwise(ranges))
    assert all(text[start:end].startswith("Sentence") and text[end - 1] == "." for start, end in ranges)


def test_a_query_is_answered_while_every_background_thread_is_busy(runtime, embedder):
    release = threading.Event()
    backlog = [encoder._background.submit(release.wait) for _ in range(encoder.THREADS)]
    try:
        assert embedder.embed_query("still there?").vector.shape == (384,)
        assert len(runtime.models.reranker().score("still there?", ["yes " * 100] * 4)) == 4
        assert not any(job.done() for job in backlog)
    finally:
        release.set()


def test_a_text_is_read_alike_whatever_is_read_with_it(runtime):
    model = runtime.models.gist_model("en")
    texts = ["Call the plumber", "Rang the plumber", "Rent is 900 now", "Buy oat milk"]
    pairs = list(pairwise(texts))
    for text, gist in zip(texts, model.of_passages(texts), strict=True):
        assert np.array_equal(gist.traits.values, model.of_passages([text])[0].traits.values)
    assert np.array_equal(model.of_pairs(pairs), [model.of_pairs([pair])[0] for pair in pairs])
    tagger, named = runtime.models.tagger(), ["Priya Raman booked it.", "Tomas Berg hired Acme."]
    assert tagger.tag(named) == [tagger.tag([text])[0] for text in named]


def test_the_reranker_prefers_an_answer_and_keeps_its_deadline(runtime):
    reranker = runtime.models.reranker()
    passages = ["Berlin is well known for its museums.", "Berlin has 3.5 million inhabitants."]
    topical, answer = reranker.score("How many people live in Berlin?", passages)
    assert answer > 0 > topical
    with pytest.raises(TimeoutError):
        reranker.score("Berlin", ["museum " * 120] * 50, timeout=0)


def test_the_tagger_finds_whole_names_to_the_end_of_a_long_text(runtime):
    text = "It rained again today. " * 150 + "Priya Ramanathan flies to New York."
    nothing, names = runtime.models.tagger().tag(["", text])
    assert nothing == []
    assert [(text[name.start : name.end], name.label) for name in names] == [
        ("Priya Ramanathan", "PER"),
        ("New York", "LOC"),
    ]
