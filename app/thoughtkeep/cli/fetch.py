"""`thoughtkeep fetch`."""

import logging
from contextlib import closing

import click

from thoughtkeep.core.inference.embedder import Embedder
from thoughtkeep.core.inference.loading import Loader
from thoughtkeep.core.settings import load_settings
from thoughtkeep.core.settings.models import OFF
from thoughtkeep.core.store.embedded import postgres_binaries


@click.command()
def command() -> None:
    """Download PostgreSQL and the embedding model, side by side. `serve` fetches whatever is missing."""
    settings = load_settings()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("thoughtkeep").setLevel(logging.INFO)
    embeds = not settings.remote_embedding_model and settings.embedding_model != OFF
    with closing(Loader("embedding model", settings.embedding_model, settings.cache_dir, Embedder)) as model:
        if embeds:
            model.start()
        if not settings.database_url:
            postgres_binaries(settings.cache_dir)
        if embeds:
            model.tried.wait()  # A failure has been logged, and the server runs without the model.
