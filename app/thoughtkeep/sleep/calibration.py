"""Translate a cosine threshold to the scale of the tenant's embedding model.

Thresholds are stated for a model that gives unrelated texts 0. Many do not: e5 gives them about 0.75.
"""

import numpy as np

from thoughtkeep.enrich.embed import embed_texts
from thoughtkeep.sleep.night import Night, once_a_night

_UNRELATED = (
    "The database migration must run before the worker starts.",
    "Grandmother's plum cake needs an hour in a slow oven.",
    "Our train to the coast was delayed by a fallen tree.",
    "Interest rates rose again, so the mortgage costs more.",
    "The goalkeeper saved a penalty in the last minute.",
    "Buttons on the settings page overlap on small screens.",
)


async def model_cosine(night: Night, nominal: float) -> float:
    """The cosine that lies as far from unrelated towards identical as `nominal` does."""
    floor = await _unrelated_cosine(night)
    return floor + (1 - floor) * nominal


@once_a_night
async def _unrelated_cosine(night: Night) -> float:
    vectors = await embed_texts(night.tenant, _UNRELATED)
    if vectors is None:
        return 1.0  # With no model to ask, no cosine passes.
    return float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())
