"""What `forked` imports once, for all the processes that it starts."""

import gc
from importlib import import_module

from thoughtkeep.core.discovery import exported

for name in ("evals.faults.forked", "thoughtkeep.cli.serve", "thoughtkeep.cli.worker"):
    import_module(name)
for door in ("api", "web"):
    exported(f"thoughtkeep.server.{door}", "routes")
gc.freeze()
