"""`python -m thoughtkeep`."""

from thoughtkeep.cli import main

main(prog_name="thoughtkeep")
