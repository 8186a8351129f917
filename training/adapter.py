"""Trains the gist model: a low-rank adapter on a small sentence model, and linear heads on its pooled vector.

It needs torch: `python -m training.adapter english|multilingual FILE`.
"""

import random
import sys
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from thoughtkeep.core.inference.revisions import ADAPTED, REVISIONS
from thoughtkeep.language.traits import ASKS, FLAGS, KINDS, PAIR_TOKENS, TOPICS
from training.lives import Life, Note, Question, read_lives
from training.low_rank import adapt, arrays_of

SEED = 8421
RANK = 24
ADAPTER_RATE, HEAD_RATE = 1.5e-3, 1e-2
SLOT_SIZE = 128
SHARPNESS = 16.0
# The pooled vector has length one, which would leave the heads' logits too small to learn from.
HEAD_GAIN = 12.0
MOST_TOKENS = 96
BUCKET = 16
TYPO_SHARE = 0.1
PADDED_SHARE, SHORT = 0.12, 60
# How many of a life's true pairs, and of its likeliest false ones, are read together in a step.
TRUE_PAIRS, FALSE_PAIRS = 20, 26

KIND_OF = dict(zip(("F", "P", "A", "T", "T?", "E", "O"), range(len(KINDS)), strict=True))
UNLABELLED = -100


@dataclass(frozen=True)
class Recipe:
    adapted_layers: int
    first_token: bool
    epochs: int
    english_share: float
    """How many of the English lives each epoch draws. All the others are always drawn."""
    other_share: float


RECIPES = {"english": Recipe(6, False, 4, 1, 0), "multilingual": Recipe(5, True, 3, 0.12, 1)}


class Network(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        source, self.recipe = ADAPTED[name], RECIPES[name]
        self.tokenizer = AutoTokenizer.from_pretrained(source, revision=REVISIONS[source])
        self.encoder = AutoModel.from_pretrained(source, revision=REVISIONS[source], dtype=torch.float32)
        adapt(self.encoder, RANK, self.encoder.config.num_hidden_layers - self.recipe.adapted_layers)
        width = self.encoder.config.hidden_size
        sizes = {"kinds": len(KINDS), "asks": len(ASKS), "flags": len(FLAGS), "topics": len(TOPICS)}
        self.heads = nn.ModuleDict({head: nn.Linear(width, size) for head, size in sizes.items()})
        self.heads["pairs"] = nn.Linear(3 * width, 2)
        self.slot = nn.Linear(width, SLOT_SIZE, bias=False)
        nn.init.orthogonal_(self.slot.weight)
        # The cosines below which "none of these" wins, for a question and for a note.
        self.floors = nn.Parameter(torch.tensor([0.35, 0.45]))
        self.register_buffer("centre", torch.zeros(width))

    def tokens(self, texts: list[str], most: int) -> list[list[int]]:
        return self.tokenizer(texts, truncation=True, max_length=most)["input_ids"]

    def encoded(self, rows: list[tuple[list[int], list[int]]]) -> tuple[Tensor, Tensor, Tensor]:
        """For rows of two parts: the first token's vector, and the sum of each part's vectors."""
        order = sorted(range(len(rows)), key=lambda place: sum(map(len, rows[place])))
        parts = []
        for start in range(0, len(order), BUCKET):
            bucket = [rows[place] for place in order[start : start + BUCKET]]
            ids = pad_sequence([torch.tensor(one + two) for one, two in bucket], batch_first=True)
            sides = [torch.tensor([1] * len(one) + [2] * len(two)) for one, two in bucket]
            side = pad_sequence(sides, batch_first=True)
            types = {"token_type_ids": (side == 2).long()} if self.encoder.config.model_type == "bert" else {}
            state = self.encoder(input_ids=ids, attention_mask=(side > 0).long(), **types).last_hidden_state
            sums = ((state * (side == each)[..., None]).sum(1) for each in (1, 2))
            parts.append(torch.stack([state[:, 0], *sums], dim=1))
        return torch.cat(parts)[torch.tensor(order).argsort()].unbind(1)

    def pooled(self, texts: list[str]) -> Tensor:
        first, summed, _ = self.encoded([(ids, []) for ids in self.tokens(texts, MOST_TOKENS)])
        return functional.normalize(first if self.recipe.first_token else summed)

    def read_together(self, earlier: list[str], later: list[str]) -> Tensor:
        """The logits that each later text outdates, and finishes, the earlier one."""
        ones, twos = (self.tokens(texts, PAIR_TOKENS + 2) for texts in (earlier, later))
        _, *sums = self.encoded([(one, two[1:]) for one, two in zip(ones, twos, strict=True)])
        old, new = map(functional.normalize, sums)
        return self.head("pairs", torch.cat([old, new, (old - new).abs()], dim=1))

    def forward(self, texts: list[str]) -> Tensor:
        return functional.normalize(self.pooled(texts) - self.centre)

    def head(self, name: str, vectors: Tensor) -> Tensor:
        return self.heads[name](functional.dropout(vectors, 0.1, self.training) * HEAD_GAIN)

    def arrays(self) -> dict[str, np.ndarray]:
        """What `inference.gist` and the preparation of its model read."""
        found = {"centre": self.centre, "slot": self.slot.weight}
        for name, head in self.heads.items():
            found |= {f"{name}.weight": head.weight * HEAD_GAIN, f"{name}.bias": head.bias}
        return arrays_of(self.encoder, **found)


def train(name: str, lives: list[Life]) -> Network:
    """One life is one step, so that the wrong answers are the person's own other notes."""
    torch.manual_seed(SEED)
    chance, network = random.Random(SEED), Network(name)
    shares = [
        network.recipe.english_share if life.language == "en" else network.recipe.other_share
        for life in lives
    ]
    steps = []
    for _ in range(network.recipe.epochs):
        drawn = [life for life, share in zip(lives, shares, strict=True) if chance.random() < share]
        steps += chance.sample(drawn, len(drawn))
    asides = defaultdict(list)
    for life in lives:
        asides[life.language] += (note.text for note in life.notes if _is_aside(note))
    with torch.no_grad():
        sample = [each.text for life in steps[:12] for each in (*life.notes[::4], *life.questions[::4])]
        network.centre.copy_(network.pooled(sample).mean(0))
    adapter = [each for each in network.encoder.parameters() if each.requires_grad]
    groups = [
        {"params": [*adapter, *network.slot.parameters(), network.floors], "lr": ADAPTER_RATE},
        {"params": network.heads.parameters(), "lr": HEAD_RATE, "weight_decay": 0.3},
    ]
    optimiser = torch.optim.AdamW(groups)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 10, 1) * (1 - step / len(steps))
    )
    for step, life in enumerate(steps, 1):
        losses = _losses(network, life, asides[life.language], chance)
        sum(losses.values()).backward()
        nn.utils.clip_grad_norm_(adapter, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % 10 == 0:
            print(f"{step}/{len(steps)}", *(f"{k} {v.item():.2f}" for k, v in losses.items()), flush=True)
    return network


def _losses(network: Network, life: Life, asides: list[str], chance: random.Random) -> dict[str, Tensor]:
    notes, questions = life.notes, life.questions
    texts = [*(_padded(each.text, asides, chance) for each in notes), *(each.text for each in questions)]
    texts = [_untidy(text, chance) for text in texts]
    vectors = network(texts)
    written, asked = vectors[: len(notes)], vectors[len(notes) :]
    sources = [*notes, *(notes[each.gold[0]] if _names_one_note(each) else None for each in questions)]
    topics = torch.tensor([[bool(each and topic in each.topics) for topic in TOPICS] for each in sources])
    topical = topics.any(1)
    flags = torch.tensor([_flags(note) for note in notes], dtype=torch.float32)
    whose = [(place, each.whose is not None) for place, each in enumerate(sources) if each and each.topics]
    answered = [place for place, each in enumerate(questions) if each.kind != "time"]
    slots = functional.normalize(network.slot(written))
    return {
        "kinds": functional.cross_entropy(
            network.head("kinds", written), torch.tensor([KIND_OF[note.kind] for note in notes])
        ),
        "asks": functional.cross_entropy(
            network.head("asks", asked), torch.tensor([_ask(each) for each in questions])
        ),
        "topics": 0.7 * _either(network.head("topics", vectors[topical]), topics[topical]),
        "flags": 5
        * functional.binary_cross_entropy_with_logits(network.head("flags", written)[:, 1:], flags),
        "whose": functional.binary_cross_entropy_with_logits(
            network.head("flags", vectors[[place for place, _ in whose]])[:, 0],
            torch.tensor([float(other) for _, other in whose]),
        ),
        "pairs": 4 * _pair_loss(network, life, texts, (slots @ slots.T).detach(), chance),
        "answers": 1.5
        * _nearest(
            asked[answered] @ written.T,
            [_answers(life, questions[place]) for place in answered],
            network.floors[0],
        ),
        "slots": 1.5
        * _nearest(
            slots @ slots.T - 2 * torch.eye(len(notes)),
            [_partners(life, place) for place in range(len(notes))],
            network.floors[1],
        ),
    }


def _pair_loss(
    network: Network, life: Life, texts: list[str], slots: Tensor, chance: random.Random
) -> Tensor:
    notes = life.notes
    outdated = [life.outdated_by(later) for later in range(len(notes))]
    true = [(old, new) for new, note in enumerate(notes) for old in (*note.outdates, *note.finishes)]
    false = [
        (old, new)
        for old, new in combinations(range(len(notes)), 2)
        if old not in outdated[new] and old not in notes[new].finishes
    ]
    nearness = slots.tolist()
    likeliest = sorted(false, key=lambda pair: -nearness[pair[0]][pair[1]])[: 2 * FALSE_PAIRS]
    pairs = chance.sample(true, min(len(true), TRUE_PAIRS)) + chance.sample(likeliest, FALSE_PAIRS)
    logits = network.read_together([texts[old] for old, _ in pairs], [texts[new] for _, new in pairs])
    right = [[old in outdated[new], old in notes[new].finishes] for old, new in pairs]
    return functional.binary_cross_entropy_with_logits(logits, torch.tensor(right, dtype=torch.float32))


def _nearest(cosines: Tensor, rights: list[set[int]], floor: Tensor) -> Tensor:
    """Each right note should beat the floor and every wrong note. With none, the floor should win."""
    logits = SHARPNESS * torch.cat([cosines, floor.expand(len(cosines), 1)], dim=1)
    right = torch.zeros_like(logits, dtype=torch.bool)
    for row, places in enumerate(rights):
        right[row, list(places) or -1] = True
    wrong = logits.masked_fill(right, -torch.inf).logsumexp(1, keepdim=True)
    return ((functional.softplus(wrong - logits) * right).sum(1) / right.sum(1)).mean()


def _either(logits: Tensor, right: Tensor) -> Tensor:
    return functional.cross_entropy(logits, right / right.sum(1, keepdim=True))


def _names_one_note(question: Question) -> bool:
    return bool(question.gold) and question.kind in ("current", "past", "steady", "plain", "typo", "language")


def _ask(question: Question) -> int:
    if question.kind in ASKS:
        return ASKS.index(question.kind)
    return UNLABELLED if question.kind == "none" else ASKS.index("present")


def _flags(note: Note) -> tuple[bool, bool, bool]:
    return bool(note.outdates), bool(note.finishes), note.holds_task


def _answers(life: Life, question: Question) -> set[int]:
    """A text does not show whether it is outdated, so a fact's whole history answers. Links then order it."""
    return {each for place in question.gold for each in life.history(place)}


def _partners(life: Life, place: int) -> set[int]:
    finishers = {later for later, note in enumerate(life.notes) if place in note.finishes}
    return (life.history(place) | finishers | set(life.notes[place].finishes)) - {place}


def _is_aside(note: Note) -> bool:
    return note.kind in ("E", "O") and len(note.text) < SHORT and not (note.finishes or note.holds_task)


def _padded(text: str, asides: list[str], chance: random.Random) -> str:
    """People put what matters beside a remark on something else."""
    if len(text) > SHORT or chance.random() > PADDED_SHARE:
        return text
    return ". ".join(each.rstrip(".") for each in chance.sample([text, chance.choice(asides)], 2))


def _untidy(text: str, chance: random.Random) -> str:
    """Punctuation, capitals and spelling should not decide anything."""
    if chance.random() < 0.3:
        text = text.lower().rstrip(".?!")
    if chance.random() < TYPO_SHARE and len(text) > 12:
        place = chance.randrange(1, len(text) - 1)
        text = text[:place] + text[place + 1 :]
    return text


if __name__ == "__main__":
    torch.set_num_threads(1)  # The same weights on any number of cores.
    trained = train(sys.argv[1], [life for life in read_lives() if not life.kept_back])
    np.savez_compressed(Path(sys.argv[2]), **trained.arrays())
