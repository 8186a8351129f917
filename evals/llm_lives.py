"""What an LLM does to the figures on a life: `python -m evals.llm_lives LIFE.json URL MODEL [--notes N]`."""

import random
from dataclasses import replace
from pathlib import Path

import click

from evals.datasets.lives import Life, read_life
from evals.figures import print_figures
from evals.lives import lives_figures
from evals.load import load
from evals.server import START_SECONDS, serve

RUNS = {"no LLM": [], "enrich": ["enrich"], "rerank": ["rerank"]}


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("url")
@click.argument("model")
@click.option("--notes", type=int, help="Take only so many notes, and the questions that they answer.")
def main(file: Path, url: str, model: str, notes: int | None) -> None:
    life = part_of(read_life(file), notes) if notes else read_life(file)
    click.echo(f"{len(life.turns)} notes, {len(life.questions)} questions")
    llm = {"URL": url, "MODEL": model, "PURPOSES": "enrich,rerank"}
    llm |= {"TIMEOUT": str(START_SECONDS), "RERANK_DEADLINE": str(START_SECONDS)}
    env = {f"THOUGHTKEEP_LLM_{name}": value for name, value in llm.items()}
    figures = []
    # The LLM may be using the cores that the local reranker needs.
    with serve(env=env | {"THOUGHTKEEP_RERANK_DEADLINE": "60"}) as server:
        for number, (run, purposes) in enumerate(RUNS.items()):
            name = f"{life.name}-{number}"
            server.user(name).call("PUT", "/api/llm", {"purposes": purposes})
            [store] = load(server, [replace(life, name=name)], consolidate=False)
            figures += [each._replace(system=run) for each in lives_figures([store]) if "all" in each.case]
            for used in store.user.call("GET", "/api/llm/usage")["items"]:
                click.echo(f"{used['purpose']}: {used['calls']} calls, of which {used['failures']} failed")
    print_figures(figures)


def part_of(life: Life, most: int) -> Life:
    """The tasks that stay open, and questions drawn by lot for as long as their notes fit."""
    kept, questions = set(life.open_tasks), []
    for question in random.Random(0).sample(life.questions, len(life.questions)):
        if len(more := kept | question.gold | question.older) <= most:
            kept = more
            questions.append(question)
    turns = [turn for turn in life.turns if turn.id in kept]
    return replace(life, turns=turns, questions=questions, outdated=life.outdated & kept)


if __name__ == "__main__":
    main()
