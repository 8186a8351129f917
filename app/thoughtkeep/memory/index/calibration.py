"""Translate a cosine threshold to the scale of the tenant's embedding model.

Thresholds are stated for a model that gives unrelated texts 0. Many do not: e5 gives them about 0.75.
"""

import numpy as np

from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.index.embed import embed_texts
from thoughtkeep.memory.index.vectors import model_key

_UNRELATED = (
    "The database migration must run before the worker starts.",
    "Grandmother's plum cake needs an hour in a slow oven.",
    "Our train to the coast was delayed by a fallen tree.",
    "Interest rates rose again, so the mortgage costs more.",
    "The goalkeeper saved a penalty in the last minute.",
    "Buttons on the settings page overlap on small screens.",
)

_floors: dict[int, float] = {}


async def model_cosine(tenant: Tenant, nominal: float) -> float:
    """The cosine that lies as far from unrelated towards identical as `nominal` does."""
    model = model_key(tenant)
    if model not in _floors:
        vectors = await embed_texts(tenant, _UNRELATED)
        if vectors is None:
            return 1.0  # With no model to ask, no cosine passes.
        _floors[model] = float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())
    return _floors[model] + (1 - _floors[model]) * nominal
