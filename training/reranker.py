"""Adapts the cross-encoder, which was trained on web search, to notes and conversations.

It needs torch: `python -m training.reranker FILE`.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from thoughtkeep.core.inference.revisions import MINILM, MS_MARCO, REVISIONS
from training.lives import Life, read_lives
from training.low_rank import adapt, arrays_of
from training.talks import Talk, read_talks

SEED = 8421
RANK = 16
RATE = 6e-4
QUESTIONS_IN_A_STEP = 8
BUCKET = 16
MOST_TOKENS = 112
MOST_RIGHT, WRONG, LOOK_ALIKES = 2, 5, 9
# The model's logits run from about -11 to 11. Halved, they are odds that it has no need to unlearn.
TEMPERATURE = 2.0
NOTHING_ANSWERS = -2.0
LIVES_REPEATED = 0.3
# A period is not in a note's words, and neither is which of several times was the last.
NOT_IN_THE_WORDS = ("time", "last")


class Lesson(NamedTuple):
    question: str
    right: list[str]
    look_alikes: list[str]


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(MS_MARCO, revision=REVISIONS[MS_MARCO])
        self.model = AutoModelForSequenceClassification.from_pretrained(
            MS_MARCO, revision=REVISIONS[MS_MARCO]
        )
        self.model.requires_grad_(False).eval()
        adapt(self.model.bert, RANK)

    def forward(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        order = sorted(range(len(pairs)), key=lambda place: sum(map(len, pairs[place])))
        logits = []
        for start in range(0, len(order), BUCKET):
            questions, passages = zip(*(pairs[place] for place in order[start : start + BUCKET]), strict=True)
            tokens = self.tokenizer(
                questions,
                passages,
                padding=True,
                truncation=True,
                max_length=MOST_TOKENS,
                return_tensors="pt",
            )
            logits.append(self.model(**tokens).logits[:, 0])
        return torch.cat(logits)[torch.tensor(order).argsort()]


class Likeness:
    """Finds the wrong answers that a search would bring."""

    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(MINILM, revision=REVISIONS[MINILM])
        self._model = AutoModel.from_pretrained(MINILM, revision=REVISIONS[MINILM]).eval()

    def lessons(self, texts: list[str], asked: list[tuple[str, set[int]]]) -> Iterator[Lesson]:
        vectors = self._embed([*texts, *(question for question, _ in asked)])
        orders = (vectors[len(texts) :] @ vectors[: len(texts)].T).argsort(descending=True).tolist()
        for (question, right), order in zip(asked, orders, strict=True):
            wrong = [texts[place] for place in order if place not in right][:LOOK_ALIKES]
            yield Lesson(question, [texts[place] for place in sorted(right)], wrong)

    @torch.no_grad()
    def _embed(self, texts: list[str]) -> Tensor:
        order = sorted(range(len(texts)), key=lambda place: len(texts[place]))
        sums = []
        for start in range(0, len(order), BUCKET):
            bucket = [texts[place] for place in order[start : start + BUCKET]]
            tokens = self._tokenizer(bucket, padding=True, truncation=True, return_tensors="pt")
            sums.append((self._model(**tokens).last_hidden_state * tokens.attention_mask[..., None]).sum(1))
        return functional.normalize(torch.cat(sums))[torch.tensor(order).argsort()]


def of_life(life: Life, likeness: Likeness) -> Iterator[Lesson]:
    """A text does not show whether it is outdated, so a fact's whole history answers."""
    asked = [
        (each.text, {same for place in each.gold for same in life.history(place)})
        for each in life.questions
        if each.kind not in NOT_IN_THE_WORDS
    ]
    return likeness.lessons([note.text for note in life.notes], asked)


def of_talk(talk: Talk, likeness: Likeness) -> Iterator[Lesson]:
    return likeness.lessons(talk.texts(), [(each.text, set(each.gold)) for each in talk.questions])


def learn(network: Network, lessons: list[Lesson], chance: random.Random) -> None:
    """One pass, in which each right passage should beat the wrong ones, and "nothing answers" too."""
    lessons = chance.sample(lessons, len(lessons))
    steps = [lessons[at : at + QUESTIONS_IN_A_STEP] for at in range(0, len(lessons), QUESTIONS_IN_A_STEP)]
    adapter = [each for each in network.parameters() if each.requires_grad]
    optimiser = torch.optim.AdamW(adapter, RATE)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 15, 1) * (1 - step / len(steps))
    )
    losses = []
    for number, step in enumerate(steps, 1):
        loss = _loss(network, step, chance)
        loss.backward()
        nn.utils.clip_grad_norm_(adapter, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if number % 20 == 0:
            print(f"{number}/{len(steps)} {np.mean(losses[-20:]):.3f}", flush=True)


def _loss(network: Network, lessons: list[Lesson], chance: random.Random) -> Tensor:
    rights = [chance.sample(each.right, min(len(each.right), MOST_RIGHT)) for each in lessons]
    shown = [
        [(each.question, text) for text in (*right, *chance.sample(each.look_alikes, WRONG))]
        for each, right in zip(lessons, rights, strict=True)
    ]
    logits = network([pair for pairs in shown for pair in pairs]).split([len(each) for each in shown])
    floor, losses = torch.tensor([NOTHING_ANSWERS / TEMPERATURE]), []
    for each, right in zip(logits, rights, strict=True):
        good, bad = (each / TEMPERATURE).tensor_split([len(right)])
        winners, losers = (good, torch.cat([bad, floor])) if right else (floor, bad)
        losses.append(functional.softplus(losers.logsumexp(0) - winners).mean())
    return torch.stack(losses).mean()


def train(lives: list[Life], talks: list[Talk]) -> Network:
    """First the lives, which are many, then the talks among some of them."""
    torch.manual_seed(SEED)
    chance, network, likeness = random.Random(SEED), Network(), Likeness()
    notes = [lesson for life in lives for lesson in of_life(life, likeness)]
    learn(network, notes, chance)
    spoken = [lesson for talk in talks for lesson in of_talk(talk, likeness)]
    learn(network, spoken + chance.sample(notes, int(LIVES_REPEATED * len(notes))), chance)
    return network


if __name__ == "__main__":
    torch.set_num_threads(1)  # The same weights on any number of cores.
    trained = train(
        [life for life in read_lives() if life.language == "en" and not life.kept_back],
        [talk for talk in read_talks() if not talk.kept_back],
    )
    np.savez_compressed(Path(sys.argv[1]), **arrays_of(trained.model.bert))
