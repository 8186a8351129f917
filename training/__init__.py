"""Makes the small learned weights that ship with the app. `training/run.sh` runs every step."""
