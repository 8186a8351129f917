"""Recall at each level of compression: `python -m evals.enrichment.compression locomo PATH`.

It ranks by the vectors alone, since they are all that compression changes.
"""

from pathlib import Path
from statistics import mean
from typing import get_args

import click
import numpy as np

from evals.datasets import READERS
from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.settings import Settings
from thoughtkeep.language.compress import Level, compress

TOP = 10


@click.command()
@click.argument("dataset", type=click.Choice(list(READERS)))
@click.argument("path", type=click.Path(exists=True, path_type=Path))
def main(dataset: str, path: Path) -> None:
    """Print recall@10 for each level."""
    models = Models(Settings())
    models.start()
    models.wait()
    embedder = models.embedder("en")
    if embedder is None:
        raise click.ClickException(" ".join(models.degraded("en")))
    shares: dict[Level, list[float]] = {level: [] for level in get_args(Level)}
    for conversation in READERS[dataset](path):
        texts = {level: [compress(turn.text, level, "en") for turn in conversation.turns] for level in shares}
        distinct = list({text for level in texts.values() for text in level})
        vectors = {
            text: each.vector for text, each in zip(distinct, embedder.embed_passages(distinct), strict=True)
        }
        matrices = {level: np.stack([vectors[text] for text in texts[level]]) for level in shares}
        for question in conversation.questions:
            query = embedder.embed_query(question.text).vector
            for level, matrix in matrices.items():
                best = {conversation.turns[index].id for index in np.argsort(-matrix @ query)[:TOP]}
                shares[level].append(len(best & question.gold) / len(question.gold))
    for level, found in shares.items():
        click.echo(f"{level:6}recall@{TOP} {mean(found):.3f} over {len(found)} questions")


if __name__ == "__main__":
    main()
