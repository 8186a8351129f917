"""Telling whether a text holds something that its writer has yet to do."""

from collections.abc import Callable, Sequence

from thoughtkeep.core.inference.gist import GistModel, Traits
from thoughtkeep.language.dates import DatePhrase, without_dates
from thoughtkeep.language.tasks import (
    is_marked_done,
    is_marked_task,
    is_worded_as_task,
    refers_back,
    with_its_subject,
)

TASK_CHANCE = 0.45
"""From `python -m training.tasks`: the best balance of spare and missed tasks."""

# The model learnt from untidy notes, and underrates a plain order.
_WORDING_COUNTS = 5
# The model reads so much at once. A longer text is judged by its sentences.
_SHORT = 400
# A long text is no task for one "I should" in passing.
_SENTENCES_FOR_A_TASK = 3


def task_chance(traits: Traits) -> float:
    """Two heads bear on it, and their mean is right more often than either."""
    return float(traits.flag("holds_task") + traits.kind("task")) / 2


class TaskReader:
    """Reads the pieces of one thought, each once, and blocks. With no model, only marks count."""

    def __init__(
        self,
        model: GistModel | None,
        language: str,
        find_dates: Callable[[str], list[DatePhrase]],
        known: dict[str, Traits],
    ) -> None:
        self._model, self._language, self._find_dates, self._traits = model, language, find_dates, known

    def holds_task(self, text: str, sentences: Sequence[str]) -> bool:
        if any(map(is_marked_task, sentences)):
            return True
        waiting = [each for each in sentences if not is_marked_done(each)]
        if self._model is None or not waiting:
            return False
        if len(text) <= _SHORT and len(waiting) == len(sentences):
            if self._means_task(text):
                return True
            # "Feed it flour" means nothing alone, so the reading of the whole text stands.
            alone = [waiting[0], *(each for each in waiting[1:] if not refers_back(each))]
            tasks = sum(map(self._is_order, alone))
        else:
            self._read(waiting)
            tasks = sum(map(self.is_task, waiting))
        return tasks * _SENTENCES_FOR_A_TASK >= len(waiting)

    def is_task(self, sentence: str) -> bool:
        if is_marked_done(sentence):
            return False
        return is_marked_task(sentence) or self._means_task(sentence) or self._is_order(sentence)

    def _means_task(self, text: str) -> bool:
        return self._chance(text) >= TASK_CHANCE

    def _is_order(self, sentence: str) -> bool:
        """With its date, "Buy the tickets tomorrow at 9" passes for an appointment, so it is read without."""
        if self._model is None or not is_worded_as_task(sentence, self._language):
            return False
        readings = [sentence, without_dates(sentence, self._find_dates(sentence)) or sentence]
        self._read(readings)
        return _WORDING_COUNTS * max(map(self._chance, readings)) >= TASK_CHANCE

    def _chance(self, text: str) -> float:
        text = with_its_subject(text)
        self._read([text])
        return task_chance(self._traits[text]) if self._model else 0

    def _read(self, texts: Sequence[str]) -> None:
        if self._model and (unread := list(set(texts) - self._traits.keys())):
            gists = self._model.of_passages([text[:_SHORT] for text in unread])
            self._traits |= {text: gist.traits for text, gist in zip(unread, gists, strict=True)}
