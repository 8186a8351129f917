import pytest

NOTES = [
    "The boiler was serviced by Hale Heating, who found a leaking valve",
    "Priya is allergic to peanuts and shellfish",
    "Finished reading a novel about a lighthouse keeper",
    "The car needs new tyres before winter",
    "Sourdough: 500 g flour, 350 g water, a spoon of starter",
    "Run the migrations before starting the worker",
]


@pytest.fixture
async def stocked(user):
    """A user with a few everyday notes, all embedded."""
    await user.call("POST", "/api/thoughts/batch", {"thoughts": [{"text": text} for text in NOTES]})
    await user.settled()
    return user


@pytest.fixture
def no_embedder(runtime, monkeypatch):
    """The embedding model has not loaded, until `no_embedder.undo()`."""
    monkeypatch.setattr(runtime.models._english, "model", None)
    monkeypatch.setattr("thoughtkeep.memory.index.embed.WAIT_WHILE_MISSING", 0.2)
    return monkeypatch
