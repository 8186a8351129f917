"""The terminal door. `cli/NAME.py` exports the `command` of that name, and is imported only to run it."""

import gc
import os
import sys


def main() -> None:
    # numpy reads this when it is imported. After each matrix product its threads would spin for a tenth of a
    # second, on the cores that requests and models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # An agent waits for its hook at every prompt, and loading click would take a third of that time.
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"}.intersection(sys.argv):
        gc.disable()
        from thoughtkeep.cli.hooks.events import run_hook

        run_hook(sys.argv[2] if sys.argv[2:] else "agent")
        gc.freeze()
    else:
        from thoughtkeep.cli import commands

        commands.main(prog_name="thoughtkeep")
