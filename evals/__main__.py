"""`python -m evals`: run a benchmark and keep its figures, then list, compare and plot runs."""

import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import click
import httpx2

from evals import speed, suites
from evals.answers import Examiner
from evals.datasets import read
from evals.datasets.catalogue import read_catalogue
from evals.faults.commands import faults
from evals.figures import Figure, print_figures, print_table
from evals.files.benchmark import files_figures
from evals.lives import lives_figures, peer_figures
from evals.load import load
from evals.peers import PEERS
from evals.report import report
from evals.runs import Archive, comparison, open_archive, present_setup
from evals.scale.benchmark import scale
from evals.server import Server, serve
from evals.systems import MODES, Mode, Thoughtkeep
from evals.user import Refused

EXISTING = click.Path(exists=True, path_type=Path)
ANY_PATH = click.Path(path_type=Path)
peer_option = click.option(
    "--peer",
    "peers",
    multiple=True,
    type=EXISTING,
    help="A venv that evals/peers/install.sh made. Repeatable.",
)


@dataclass(frozen=True)
class Keeping:
    """Where this invocation's runs go."""

    place: str
    api_key: str | None
    label: str | None
    setup: dict[str, str]

    def archive(self) -> AbstractContextManager[Archive]:
        return open_archive(self.place, self.api_key)

    def finish(self, benchmark: str, figures: list[Figure]) -> None:
        """Print first, so that an archive that cannot be reached loses nothing."""
        print_figures(figures)
        with self.archive() as archive:
            click.echo(f"Kept as run {archive.keep(benchmark, self.label, self.setup, figures).name}.")


@click.group()
@click.option("--archive", default=".evals", envvar="EVALS_ARCHIVE", help="A data folder, or a server's URL.")
@click.option("--archive-key", envvar="EVALS_ARCHIVE_KEY", help="An admin's API key for that URL.")
@click.option("--label", help="A name for the run.")
@click.pass_context
def main(context: click.Context, archive: str, archive_key: str | None, label: str | None) -> None:
    """Measure Thoughtkeep through its public API. docs/evals.md has the protocol."""
    context.obj = Keeping(archive, archive_key, label, present_setup())


main.add_command(faults)


@main.command()
@click.pass_obj
def smoke(keeping: Keeping) -> None:
    """Ask the catalogue of a new server, and fail if quality is under the floor."""
    with _thoughtkeep(None, None) as ours:
        figures = list(suites.retrieval(ours, suites.smoke_plan()))
    keeping.finish("smoke", figures)
    if missed := suites.under_floor(figures):
        raise click.ClickException(" ".join(missed))


@main.command()
@click.option("--locomo", type=EXISTING, help="LoCoMo's JSON file.")
@click.option("--beam", type=EXISTING, help="A folder of BEAM's numbered chats.")
@click.option("--longmemeval", type=EXISTING, help="One of LongMemEval's JSON files.")
@click.option(
    "--mode", "modes", multiple=True, default=MODES, type=click.Choice(MODES), help="Both by default."
)
@click.option("--every", default=1, type=click.IntRange(1), help="Ask only every nth question.")
@click.option("--reinforce", is_flag=True, help="Ask once more, with reinforcement on.")
@click.option("--url", help="A running server, which `thoughtkeep user add` must reach from here.")
@click.option(
    "--data-dir", type=ANY_PATH, help="Keep the server's data here, so that nothing is embedded twice."
)
@click.option("--llm-url", envvar="EVALS_LLM_URL", help="An OpenAI-compatible API, to score answers with.")
@click.option("--llm-model", envvar="EVALS_LLM_MODEL", help="Its model. EVALS_LLM_KEY holds its key.")
@peer_option
@click.pass_obj
def full(
    keeping: Keeping,
    modes: tuple[Mode, ...],
    every: int,
    reinforce: bool,
    url: str | None,
    data_dir: Path | None,
    llm_url: str | None,
    llm_model: str | None,
    peers: tuple[Path, ...],
    **paths: Path | None,
) -> None:
    """Recall and latency on the catalogue and on each data set given."""
    data_sets = {name: read(name, path) for name, path in paths.items() if path}
    plan = suites.Plan(
        {"catalogue": read_catalogue()} | data_sets, modes, every, _examiner(llm_url, llm_model)
    )
    with _thoughtkeep(url, data_dir) as ours:
        figures = [*suites.retrieval(ours, plan), *suites.captures(ours, plan)]
        figures += suites.reinforced(ours, plan) if reinforce else []
    for venv in peers:
        with PEERS[venv.name](venv.parent) as peer:
            figures += suites.retrieval(peer, plan)
    keeping.finish("full", figures)


@main.command()
@click.argument("folder", type=EXISTING)
@click.option("--data-dir", type=ANY_PATH, help="Keep the server's data here.")
@peer_option
@click.pass_obj
def lives(keeping: Keeping, folder: Path, data_dir: Path | None, peers: tuple[Path, ...]) -> None:
    """What is true now, tasks and the profile, on a FOLDER of lives."""
    conversations = read("lives", folder)
    with serve(data_dir, suites.PATIENT) as server:
        figures = list(lives_figures(load(server, conversations)))
    for venv in peers:
        with PEERS[venv.name](venv.parent) as peer:
            figures += peer_figures(peer, conversations)
    keeping.finish("lives", figures)


@main.command()
@click.option("--smallest", is_flag=True, help="Only see that it works.")
@click.pass_obj
def files(keeping: Keeping, smallest: bool) -> None:
    """Reading, finding, sending and fetching files, beside the bare readers."""
    with serve(env=suites.PATIENT) as server:
        figures = list(files_figures(server, smallest))
    keeping.finish("files", figures)


@main.command("speed")
@click.option("--locomo", type=EXISTING, required=True, help="LoCoMo's JSON file: its shortest chat is used.")
@click.option("--lives", type=EXISTING, help="A folder of lives: `get_context` is timed on the first.")
@peer_option
@click.pass_obj
def speed_command(keeping: Keeping, locomo: Path, lives: Path | None, peers: tuple[Path, ...]) -> None:
    """Latency, throughput and memory, beside the bare embedder and the peers."""
    conversation = min(read("locomo", locomo), key=lambda each: len(each.turns))
    with serve(env=suites.PATIENT) as server:
        figures = speed.our_speed(server, conversation)
        figures += speed.context_speed(server, read("lives", lives)[0]) if lives else []
    figures += speed.bare_embedder(conversation)
    for venv in peers:
        with PEERS[venv.name](venv.parent) as peer:
            figures += speed.speed_of(peer, peer.process.pid, conversation)
    keeping.finish("speed", [*figures, *speed.ratios(figures)])


@main.command("scale")
@click.option("--locomo", type=EXISTING, required=True, help="LoCoMo's JSON file, for turns and questions.")
@click.option("--size", "sizes", multiple=True, type=click.IntRange(500), default=(500, 10_000, 100_000))
@click.option("--data-dir", type=ANY_PATH, help="Keep the stores here, so that each is filled once.")
@click.pass_obj
def scale_command(keeping: Keeping, locomo: Path, sizes: tuple[int, ...], data_dir: Path | None) -> None:
    """Recall, context, enrichment and storage at 500, 10,000 and 100,000 thoughts, or at each --size."""
    keeping.finish("scale", scale(read("locomo", locomo), sizes, data_dir))


@main.command()
@click.pass_obj
def runs(keeping: Keeping) -> None:
    """List the runs, newest first."""
    with keeping.archive() as archive:
        rows = [
            [run.id[:8], run.created_at[:16], run.benchmark, run.label or "", run.setup.get("commit", "")]
            for run in archive.runs()
        ]
    print_table(["id", "time", "benchmark", "label", "commit"], rows)


@main.command()
@click.argument("before")
@click.argument("after")
@click.pass_obj
def compare(keeping: Keeping, before: str, after: str) -> None:
    """Two runs side by side, each named by its label or the start of its id."""
    with keeping.archive() as archive:
        old, new = archive.find(before), archive.find(after)
    print_table(["system", "case", "metric", old.name, new.name, "change"], comparison(old, new))


@main.command("report")
@click.argument("names", nargs=-1)
@click.option("--output", default="report.html", type=ANY_PATH, show_default=True)
@click.pass_obj
def report_command(keeping: Keeping, names: tuple[str, ...], output: Path) -> None:
    """Write a page of plots for the named runs, or for the newest."""
    with keeping.archive() as archive:
        chosen = [archive.find(name) for name in names or [""]]
    output.write_text(report(chosen), encoding="utf-8")
    click.echo(f"Wrote {output}.")


@contextmanager
def _thoughtkeep(url: str | None, data_dir: Path | None) -> Iterator[Thoughtkeep]:
    if url is None:
        with serve(data_dir, suites.PATIENT) as own:
            own.wait_for_models()
            yield Thoughtkeep(own)
        return
    with tempfile.TemporaryDirectory() as folder:
        running = Server(
            url, os.environ, Path(folder, "keys.json"), domain=f"{uuid4().hex[:8]}.evals.example"
        )
        running.wait_for_models()
        yield Thoughtkeep(running)


def _examiner(url: str | None, model: str | None) -> Examiner | None:
    if url and model:
        headers = {"Authorization": f"Bearer {os.environ.get('EVALS_LLM_KEY', 'none')}"}
        return Examiner(httpx2.Client(base_url=url, headers=headers, timeout=600), model)
    if url or model:
        raise click.UsageError("To score answers, give both --llm-url and --llm-model.")
    return None


if __name__ == "__main__":
    # Unwind on SIGTERM too, so that no server or cluster is left running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main(prog_name="python -m evals")
    except (Refused, OSError, httpx2.ConnectError) as error:
        sys.exit(f"Error: {error}")
