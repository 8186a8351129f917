"""`python -m thoughtkeep`."""

from thoughtkeep.cli import main

main()
