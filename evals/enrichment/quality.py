"""Score entities, event dates and tasks: `python -m evals.enrichment.quality [--mistakes]`.

Each note is read alone, by the code that the worker runs, so no name is known from another note.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date

import click

from evals.enrichment.notes import PARTS, Note, read_notes
from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.settings import Settings
from thoughtkeep.language.dates import DatePhrase
from thoughtkeep.memory.enrich.analysis import Analysis, Reader, Source, analyse_all
from thoughtkeep.memory.graph.names.found import name_key
from thoughtkeep.memory.ontology.kinds import BUILT_IN, Kind

SLICES: dict[str, Callable[[Note], bool]] = {
    "all": lambda note: True,
    "English": lambda note: note.language == "en",
    "German": lambda note: note.language == "de",
    "lower case": lambda note: note.text.islower(),
}


def read_alone(note: Note, models: Models) -> Analysis:
    """Analyse a note for an account with the built-in ontology."""
    categories = {name: Kind(name=name, description="") for name in BUILT_IN["category"]}
    reader = Reader(note.zone, note.language, categories, models.tagger(), models.gist_model(note.language))
    return analyse_all([Source(note.text, note.captured_at)], reader)[0]


def tally(note: Note, analysis: Analysis) -> Counter[str]:
    """Count what is right, what is extra and what was missed. A name must match whole, apart from case."""
    found = {name_key(name.label) for name in analysis.with_names(analysis.names)}
    wanted = {name_key(entity) for entity in note.entities}
    dated = sum(any(_agrees(event.when, wanted) for event in analysis.events) for wanted in note.events)
    task = analysis.category == "task"
    return +Counter(
        {
            "entity right": len(found & wanted),
            "entity extra": len(found - wanted),
            "entity missed": len(wanted - found),
            "event right": dated,
            "event missed": len(note.events) - dated,
            "event found": len(analysis.events),
            "event extra": len(analysis.events) - len(note.events),
            "task right": int(task and note.task),
            "task extra": int(task and not note.task),
            "task missed": int(note.task and not task),
        }
    )


def figures(tallies: Sequence[Counter[str]]) -> dict[str, float]:
    """Sum the notes' counts into the four figures."""
    total = sum(tallies, Counter[str]())

    def f1(kind: str) -> float:
        right = 2 * total[f"{kind} right"]
        return right / max(1, right + total[f"{kind} extra"] + total[f"{kind} missed"])

    return {
        "entity F1": f1("entity"),
        "dates right": total["event right"] / max(1, total["event right"] + total["event missed"]),
        "false events": total["event extra"] / max(1, total["event found"]),
        "task F1": f1("task"),
    }


def _agrees(when: DatePhrase, wanted: str) -> bool:
    if wanted.startswith("~"):
        return when.start.date() <= date.fromisoformat(wanted[1:]) < when.end.date()
    return when.start.isoformat().startswith(wanted)


@click.command()
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--mistakes", is_flag=True, help="List the mistakes on the tuning notes; never the held-out.")
def main(parts: Sequence[str], mistakes: bool) -> None:
    """Print the figures of each part."""
    models = Models(Settings())
    models.start()
    for language in ("en", "de"):
        models.wait(language)
    if models.tagger() is None:
        raise click.ClickException(" ".join(models.degraded("en")) or "The entity model is turned off.")
    for part in parts:
        scored = []
        for note in read_notes(part):
            analysis = read_alone(note, models)
            scored.append((note, counts := tally(note, analysis)))
            wrong = [kind for kind in counts if kind.endswith(("extra", "missed"))]
            if mistakes and wrong and part == "tuning":
                names = [name.label for name in analysis.with_names(analysis.names)]
                click.echo(f"{note.text}\n    {wrong} {names} {[str(e.when.start) for e in analysis.events]}")
        for name, holds in SLICES.items():
            tallies = [counts for note, counts in scored if holds(note)]
            shown = "  ".join(f"{figure} {value:.3f}" for figure, value in figures(tallies).items())
            click.echo(f"{part:9}{name:11}{len(tallies):4} notes  {shown}")


if __name__ == "__main__":
    main()
