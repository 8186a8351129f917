"""The server's local models, and which of them an account's language uses."""

from functools import partial
from pathlib import Path
from typing import Any

from thoughtkeep.core.inference.embedder import Embedder
from thoughtkeep.core.inference.gist import ADAPTERS, GistModel
from thoughtkeep.core.inference.loading import Loader
from thoughtkeep.core.inference.prepared import ModelError, adapter_name, model_name
from thoughtkeep.core.inference.reranker import Reranker, adapter_for
from thoughtkeep.core.inference.tagger import Tagger
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.settings.models import OFF

ENGLISH = "en"


class Models:
    """Each model is None until it has loaded, and `degraded` says what is missing and why."""

    def __init__(self, settings: Settings) -> None:
        cache = settings.cache_dir
        self._english = Loader("embedding model", settings.embedding_model, cache, Embedder)
        self._multilingual = Loader("embedding model", settings.multilingual_model, cache, Embedder)
        if settings.multilingual_model == settings.embedding_model:
            self._multilingual = self._english
        self._reranker = Loader(
            "rerank model", settings.rerank_model, cache, Reranker, adapter_for(settings.rerank_model)
        )
        self._tagger = Loader("entity model", settings.entity_model, cache, Tagger)
        self._english_gist = _gist_loader(settings.gist_model, cache, "english")
        self._multilingual_gist = _gist_loader(settings.multilingual_gist_model, cache, "multilingual")
        self._embeds_locally = not settings.remote_embedding_model
        self._started = False

    def start(self) -> None:
        """Load the English models in the background. The multilingual ones wait until they are asked for."""
        self._started = True
        for loader in self._needed(ENGLISH):
            first = loader is self._english or not self._embeds_locally
            loader.start(after=None if first else self._english.tried)

    def close(self) -> None:
        """Stop downloading and preparing."""
        embedders = self._english, self._multilingual, self._english_gist, self._multilingual_gist
        for loader in (*embedders, self._reranker, self._tagger):
            loader.close()

    def embedder(self, language: str) -> Embedder | None:
        """The embedder for an account in `language`."""
        return self._embedding(language).model

    def embedder_name(self, language: str) -> str:
        """The name that the embedder for `language` has, or will have once it is loaded."""
        source = self._embedding(language).source
        try:
            return model_name(source)
        except ModelError:  # A folder that is not there yet, which `degraded` reports.
            return source

    def gist_model(self, language: str) -> GistModel | None:
        """The gist model for an account in `language`. None too if the operator turned it off."""
        return self._gist(language).model

    def gist_name(self, language: str) -> str | None:
        """The name that gists in `language` are kept under, or None if the operator turned them off."""
        loader = self._gist(language)
        return adapter_name(loader.adapter) if loader.adapter and loader.source != OFF else None

    def reranker(self) -> Reranker | None:
        """The cross-encoder, which knows only English. None too if the operator turned it off."""
        return self._reranker.model

    def tagger(self) -> Tagger | None:
        """The tagger of names, which knows only English. None too if the operator turned it off."""
        return self._tagger.model

    def degraded(self, language: str) -> list[str]:
        """A sentence for each model that an account in `language` needs and does not have yet."""
        missing = (loader for loader in self._needed(language) if loader.model is None)
        return [f"The {loader.role} {loader.source} {loader.state}." for loader in missing]

    def loading(self, language: str) -> bool:
        """Whether a model for `language` is on its first try, and so worth waiting for."""
        return any(not loader.tried.is_set() for loader in self._needed(language))

    def wait(self, language: str = ENGLISH) -> None:
        """After `start`, block until each model for `language` has loaded, or has failed once."""
        for loader in self._needed(language):
            loader.tried.wait()

    def _embedding(self, language: str) -> Loader[Embedder]:
        loader = self._english if language == ENGLISH else self._multilingual
        if self._started and self._embeds_locally:
            loader.start()
        return loader

    def _gist(self, language: str) -> Loader[GistModel]:
        if language == ENGLISH:
            return self._english_gist
        if self._started and self._multilingual_gist.source != OFF:
            self._multilingual_gist.start()
        return self._multilingual_gist

    def _needed(self, language: str) -> list[Loader[Any]]:
        needed: list[Loader[Any]] = [self._embedding(language)] if self._embeds_locally else []
        needed.append(self._gist(language))
        if language == ENGLISH:
            needed += [self._reranker, self._tagger]
        return [loader for loader in needed if loader.source != OFF]


def _gist_loader(source: str, cache: Path, name: str) -> Loader[GistModel]:
    adapter = ADAPTERS / f"{name}.npz"
    return Loader("gist model", source, cache, partial(GistModel, adapter), adapter)
