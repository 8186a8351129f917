"""How well tasks are recognised at each threshold, on the kept-back lives: `python -m training.tasks`."""

from datetime import UTC
from zoneinfo import ZoneInfo

from thoughtkeep.core.inference.models import Models
from thoughtkeep.core.settings import Settings
from thoughtkeep.memory.enrich import tasks
from thoughtkeep.memory.enrich.analysis import Reader, Source, analyse_all
from thoughtkeep.memory.ontology.kinds import BUILT_IN, Kind
from training.lives import read_lives

THRESHOLDS = (0.25, 0.35, 0.45)


def main() -> None:
    models = Models(Settings())
    models.start()
    categories = {name: Kind(name=name, description="") for name in BUILT_IN["category"]}
    for language in ("en", "de"):
        models.wait(language)
        model = models.gist_model(language)
        assert model, models.degraded(language)
        lives = [life for life in read_lives() if life.kept_back and life.language == language]
        # A wish counts neither way.
        notes = [note for life in lives for note in life.notes if note.kind != "T?"]
        sources = [
            Source(note.text, note.written_at.replace(tzinfo=UTC), traits=gist.traits)
            for note, gist in zip(notes, model.of_passages([note.text for note in notes]), strict=True)
        ]
        for threshold in THRESHOLDS:
            tasks.TASK_CHANCE = threshold
            read = analyse_all(sources, Reader(ZoneInfo("UTC"), language, categories, None, model))
            taken = [note for note, each in zip(notes, read, strict=True) if each.category == "task"]
            right, wanted = (sum(note.holds_task for note in some) for some in (taken, notes))
            print(f"{language} from {threshold}: right {right / len(taken):.2f}, found {right / wanted:.2f}")


if __name__ == "__main__":
    main()
