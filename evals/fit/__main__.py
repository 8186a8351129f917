"""`python -m evals.fit FOLDER --locomo FILE --beam FOLDER [--write] [--report]`."""

from importlib.resources import files
from pathlib import Path

import click

from evals.datasets import READERS
from evals.datasets.catalogue import read_catalogue
from evals.fit.ablation import print_ablation
from evals.fit.cases import read_cases
from evals.fit.feedback import print_feedback
from evals.fit.lives import kept_back_lives
from evals.fit.stages import Reranking, fit_all, print_held_out
from evals.fit.talks import talks

DATA = click.Path(exists=True, path_type=Path)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--locomo", type=DATA, required=True)
@click.option("--beam", type=DATA, required=True)
@click.option("--write", is_flag=True, help="Make the fit the one that the server uses.")
@click.option("--report", is_flag=True, help="Print the tables of docs/benchmarks/recall.md.")
def main(folder: Path, locomo: Path, beam: Path, write: bool, report: bool) -> None:
    """Fit recall's weights. FOLDER keeps the loaded store and the gathered cases for the next run."""
    data_sets = {
        "locomo": READERS["locomo"](locomo),
        "beam": READERS["beam"](beam),
        "catalogue": read_catalogue(),
        "lives": kept_back_lives(),
        "chats": talks(dialogue=True),
        "assistants": talks(dialogue=False),
    }
    cases = read_cases(folder, data_sets)
    answerable = [case for case in cases if case.question.gold]
    reranking = Reranking(folder)
    fit = fit_all(cases, reranking)
    print(written := fit.model_dump_json(indent=2))
    if write:
        Path(str(files("thoughtkeep.memory.recall")), "fit.json").write_text(written + "\n")
    if report:
        print_held_out(cases, reranking)
        print_feedback(answerable, fit)
        print_ablation(answerable)


if __name__ == "__main__":
    main()
